CREATE OR REPLACE FUNCTION scd._raise(code text, message text, detail text, hint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- For a client that shows no notice, such as dbt, and has set this to an empty list.
  IF code IN ('00000', '01000') AND current_setting('scd.notices', true) <> '' THEN
    PERFORM set_config('scd.notices', (current_setting('scd.notices')::jsonb || to_jsonb(concat_ws(E'\n', message, 'DETAIL: ' || detail, 'HINT: ' || hint)))::text, true);
  END IF;
  IF code = '00000' THEN
    RAISE NOTICE USING MESSAGE = message, DETAIL = detail, HINT = hint;
  ELSIF code = '01000' THEN
    RAISE WARNING USING MESSAGE = message, DETAIL = detail, HINT = hint;
  ELSIF detail IS NULL THEN
    RAISE USING ERRCODE = code, MESSAGE = message, HINT = hint, DATATYPE = 'pgscd refusal';
  ELSE
    RAISE USING ERRCODE = code, MESSAGE = message, DETAIL = detail, HINT = hint, DATATYPE = 'pgscd refusal';
  END IF;
END $$;

COMMENT ON FUNCTION scd._raise IS 'Internal: a notice, warning or refusal with detail and hint, which Java cannot raise.';
