DO $$
BEGIN
  IF to_regprocedure('scd._engine_jvm()') IS NOT NULL THEN
    DROP FUNCTION scd._engine_jvm, scd._java_define, scd._java_run, scd._java_resume, scd._java_load,
                  scd._load, scd._converse, scd._depth;
    PERFORM sqlj.remove_jar(jarname, false) FROM sqlj.jar_repository WHERE starts_with(jarname, 'pgscd_');
  END IF;
END $$;
