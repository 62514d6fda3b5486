CREATE OR REPLACE FUNCTION scd._expire(r scd._registry) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  cut_off timestamptz := clock_timestamp() - r.undo_for;
  last_run bigint;
  last_written_at timestamptz;
BEGIN
  -- The oldest write is at one end of the index, and mostly settles it.
  IF (SELECT written_at FROM scd._change WHERE dimension = r.dimension ORDER BY dimension, run_id LIMIT 1) <= cut_off THEN
    SELECT max(run_id), max(written_at) INTO last_run, last_written_at
    FROM scd._change WHERE dimension = r.dimension AND written_at <= cut_off;
    DELETE FROM scd._change WHERE dimension = r.dimension AND run_id <= last_run;
    UPDATE scd._progress SET known_from = last_written_at WHERE dimension = r.dimension;
    EXECUTE format('DELETE FROM %I.%I WHERE _run <= %s', r.schema_name, scd._beside('_scdlog_', r.table_name), last_run);
  END IF;
END $$;

COMMENT ON FUNCTION scd._expire IS 'Internal: drops from the journal what is past undo_for.';
