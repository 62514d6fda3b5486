CREATE OR REPLACE FUNCTION scd._end_change(label text, run bigint, operation text, run_time timestamptz,
                                           wrote_rows boolean, first_load boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  INSERT INTO scd._change (dimension, run_id, operation, run_time, written_at, first_load, last_run_time_before)
  SELECT label, run, operation, run_time, clock_timestamp(), first_load, last_run_time
  FROM scd._progress WHERE dimension = label;
  UPDATE scd._progress SET last_write = run WHERE dimension = label AND wrote_rows;
  PERFORM scd._expire(r) FROM scd._registry r WHERE dimension = label;
END $$;

COMMENT ON FUNCTION scd._end_change IS 'Internal: notes that a write is in the journal.';
