CREATE OR REPLACE FUNCTION scd._log_failure(given text, path name[], started timestamptz, code text,
                                            message text, detail text, hint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  INSERT INTO scd.run (dimension, status, run_time, error_code, error, started_at, elapsed)
  SELECT label, 'failed', started, code,
         -- Every reader of the dimension sees this, whichever rows its policies show them.
         CASE WHEN (SELECT relrowsecurity FROM pg_class WHERE oid = scd._relation(schema_name, table_name))
                THEN CASE WHEN code = '57014' OR strpos(message, 'dimension ' || label) > 0 THEN message
                          ELSE 'This error''s text is not kept, since it may quote hidden rows. Run the merge to see it.' END
              WHEN (SELECT has_erased FROM scd._progress WHERE dimension = label) THEN scd._without_values(error, label)
              ELSE error END,
         started, clock_timestamp() - started
  FROM scd._resolve('dimension', given, path), scd._label(schema_name, table_name) label,
       concat_ws(E'\n', message, 'DETAIL: ' || nullif(detail, ''), 'HINT: ' || nullif(hint, '')) error;
EXCEPTION WHEN insufficient_privilege OR invalid_parameter_value OR read_only_sql_transaction THEN
  -- The caller may not write this dimension's log, and is told of the failure itself anyway.
  NULL;
END $$;

COMMENT ON FUNCTION scd._log_failure IS 'Internal: logs a failed merge, after its own work was rolled back.';
