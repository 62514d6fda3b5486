CREATE OR REPLACE FUNCTION scd._try_step(wanted scd._step, action text, path name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  started timestamptz := clock_timestamp();
  rows_written bigint;
  code text;
  message text;
  detail text;
  hint text;
BEGIN
  IF action = 'merge' THEN
    SELECT m.written, m.code, m.message INTO rows_written, code, message
    FROM scd._registry, scd._try_merge(format('%I.%I', schema_name, table_name), path) m WHERE dimension = wanted.name;
    -- scd.run has the whole error, and an erasure blanks it there.
    message := CASE WHEN code = '57014' THEN message ELSE scd._without_values(message, wanted.name) END;
  ELSE
    BEGIN
      rows_written := scd._key_facts(wanted.name, action = 'infer', path);
    EXCEPTION WHEN OTHERS OR query_canceled THEN
      GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT, detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
      message := concat_ws(E'\n', message, 'DETAIL: ' || nullif(detail, ''), 'HINT: ' || nullif(hint, ''));
    END;
  END IF;
  UPDATE scd._step
  SET status = CASE WHEN code IS NOT NULL THEN 'failed' WHEN action = 'infer' THEN 'waiting' ELSE 'succeeded' END,
      written = rows_written, error_code = code, error = CASE WHEN code IS NOT NULL THEN message END,
      elapsed = coalesce(elapsed, '0') + (clock_timestamp() - started)
  WHERE (refresh_at, step) = (wanted.refresh_at, wanted.step);
END $$;
COMMENT ON FUNCTION scd._try_step IS 'Internal: runs one step of a refresh, and logs its outcome instead of raising it.';
