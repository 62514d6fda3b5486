DO $$
BEGIN
  IF to_regprocedure('scd._engine_jvm()') IS NOT NULL THEN
    DROP FUNCTION scd._engine_jvm();
    PERFORM sqlj.remove_jar(jarname, false) FROM sqlj.jar_repository WHERE starts_with(jarname, 'pgscd_');
  END IF;
END $$;
