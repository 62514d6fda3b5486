CREATE OR REPLACE FUNCTION scd._log_failure(given text, path name[], started timestamptz, code text,
                                            message text, detail text, hint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  INSERT INTO scd.run (dimension, status, run_time, error_code, error, started_at, elapsed)
  SELECT scd._display(schema_name, table_name), 'failed', started, code,
         concat_ws(E'\n', message, 'DETAIL: ' || nullif(detail, ''), 'HINT: ' || nullif(hint, '')),
         started, clock_timestamp() - started
  FROM scd._resolve('dimension', given, path);
EXCEPTION WHEN insufficient_privilege OR invalid_parameter_value OR read_only_sql_transaction THEN
  -- The caller may not write this dimension's log, and is told of the failure itself anyway.
  NULL;
END $$;

COMMENT ON FUNCTION scd._log_failure IS 'Internal: logs a failed merge, after its own work was rolled back.';
