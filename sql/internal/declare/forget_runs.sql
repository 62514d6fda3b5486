CREATE OR REPLACE FUNCTION scd._forget_runs(label text, known_from timestamptz) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  DELETE FROM scd._extract WHERE dimension = label;
  DELETE FROM scd._change WHERE dimension = label;
  SELECT scd._execute(format('DELETE FROM %I.%I', schema_name, scd._beside('_scdlog_', table_name)))
  FROM scd._registry WHERE dimension = label;
  SELECT scd._forget_mark(label);
  UPDATE scd._progress SET last_run_time = NULL, horizon = NULL, exact_from = NULL, filled = false, last_write = NULL, pruned_before = NULL,
                           known_from = _forget_runs.known_from
  WHERE dimension = label
$$;

COMMENT ON FUNCTION scd._forget_runs IS 'Internal: forgets the times and the journal of a dimension''s runs.';
