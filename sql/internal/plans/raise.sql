CREATE OR REPLACE FUNCTION scd._raise(code text, message text, detail text, hint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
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
