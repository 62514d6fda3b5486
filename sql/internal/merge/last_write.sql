CREATE OR REPLACE FUNCTION scd._last_write(label text) RETURNS bigint
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  run bigint := (SELECT last_write FROM scd._progress WHERE dimension = label);
BEGIN
  RETURN coalesce((SELECT run_id FROM scd._change WHERE dimension = label AND run_id = run AND NOT first_load), 0);
END $$;
COMMENT ON FUNCTION scd._last_write IS 'Internal: the latest run that wrote rows, or 0 if its journal records are gone or hidden.';
