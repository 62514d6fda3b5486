CREATE OR REPLACE FUNCTION scd._undefine(given text, purge boolean, path name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted record := scd._resolve('dimension', given, path);
  beside name := scd._beside('_scd_', wanted.table_name);
  plan text := format('%I.%I(text, jsonb)', wanted.schema_name, beside);
  r scd._registry;
BEGIN
  PERFORM scd._hold_release();
  DELETE FROM scd._filing WHERE dimension = scd._label(wanted.schema_name, wanted.table_name);
  IF FOUND AND NOT EXISTS (SELECT FROM scd._registry WHERE schema_name = wanted.schema_name AND table_name = wanted.table_name AND (declared OR purge)) THEN
    RETURN;
  END IF;
  -- What an earlier undefine kept can still be purged.
  SELECT * INTO r FROM scd._registry WHERE purge AND schema_name = wanted.schema_name AND table_name = wanted.table_name;
  IF purge AND NOT FOUND AND EXISTS (SELECT FROM pg_constraint
                                     WHERE conrelid = scd._relation(wanted.schema_name, beside) AND conname = '_scd_purged') THEN
    PERFORM scd._purge(wanted.schema_name, wanted.table_name);
    RETURN;
  END IF;
  r := scd._owned(CASE WHEN FOUND THEN r ELSE scd._lookup(given, path) END);
  PERFORM scd._lock(r.dimension);

  IF to_regnamespace('cron') IS NOT NULL AND has_schema_privilege('cron', 'USAGE') THEN
    PERFORM scd._schedule(r, NULL);
  END IF;
  IF to_regprocedure(plan) IS NOT NULL THEN
    EXECUTE 'DROP FUNCTION ' || plan;
  END IF;
  DELETE FROM scd._attempt WHERE dimension = r.dimension;
  IF purge THEN
    -- Views that something is built on stay, and a later declaration takes them up.
    PERFORM scd._drop_views(r.schema_name, r.table_name, only_if_unused => true);
    DELETE FROM scd.run WHERE dimension = r.dimension;
    DELETE FROM scd._registry WHERE dimension = r.dimension;
    PERFORM scd._purge(r.schema_name, r.table_name);
  ELSE
    UPDATE scd._registry SET declared = false WHERE dimension = r.dimension;
  END IF;
END $$;

COMMENT ON FUNCTION scd._undefine IS 'Internal: scd.undefine.';
