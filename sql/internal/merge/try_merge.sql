CREATE OR REPLACE FUNCTION scd._try_merge(given text, commits boolean, path name[], OUT written bigint, OUT code text, OUT message text, OUT error text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  started timestamptz := clock_timestamp();
  detail text;
  hint text;
BEGIN
  SELECT inserted + updated INTO written FROM scd._merge(NULL, given, NULL, false, false, path);
  PERFORM scd._check_deferred(path) WHERE commits;
EXCEPTION WHEN OTHERS OR query_canceled OR assert_failure THEN
  GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT,
                          detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
  written := NULL;
  error := concat_ws(E'\n', message, 'DETAIL: ' || nullif(detail, ''), 'HINT: ' || nullif(hint, ''));
  PERFORM scd._log_failure(given, path, started, code, message, detail, hint);
END $$;

COMMENT ON FUNCTION scd._try_merge IS 'Internal: a merge whose failure is logged and returned instead of raised.';
