CREATE OR REPLACE FUNCTION scd._end_repair(label text, run bigint, plan text, undone bigint, at timestamptz, started timestamptz,
                                           is_empty boolean, wrote_rows boolean, inserted bigint, updated bigint, deleted bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  latest timestamptz;
  done text := CASE WHEN undone > 0 THEN 'undo' ELSE plan END;
BEGIN
  UPDATE scd._change SET undone_by = run WHERE dimension = label AND run_id = undone;
  -- A run with a wrong as_of must not hold later ones back.
  latest := greatest(
    (SELECT last_run_time_before FROM scd._change WHERE dimension = label ORDER BY dimension, run_id LIMIT 1),
    (SELECT max(run_time) FROM scd._change WHERE dimension = label AND operation = 'merge' AND undone_by IS NULL));
  -- A removal also accounts for rows that were deleted by hand.
  PERFORM scd._end_change(label, run, done, at, wrote_rows OR plan = 'remove');
  UPDATE scd._progress SET last_run_time = latest, horizon = CASE WHEN horizon > latest OR latest IS NULL THEN latest ELSE horizon END
  WHERE dimension = label AND plan = 'undo';
  UPDATE scd._progress SET filled = NOT is_empty WHERE dimension = label;
  PERFORM scd._forget_mark(label) WHERE plan IN ('undo', 'remove');
  INSERT INTO scd.run (run_id, dimension, operation, status, run_time, rows_read, inserted, updated, deleted, rejected, corrected, started_at, elapsed)
  VALUES (run, label, done, 'succeeded', at, 0, inserted, updated, deleted, 0, 0, started, clock_timestamp() - started);
END $$;
COMMENT ON FUNCTION scd._end_repair IS 'Internal: logs a repair. An undo sets back the dimension''s clock.';
