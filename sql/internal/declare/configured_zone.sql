-- log_timezone is no stand-in: managed services keep it at UTC.
CREATE OR REPLACE FUNCTION scd._configured_zone() RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  zone text;
BEGIN
  IF NOT has_table_privilege('pg_file_settings', 'SELECT') OR NOT has_function_privilege('pg_show_all_file_settings()', 'EXECUTE') THEN
    RETURN NULL;
  END IF;
  -- The server's command line, as containers use it, comes before its files.
  IF has_function_privilege('pg_read_file(text, bigint, bigint, boolean)', 'EXECUTE') THEN
    zone := substring(pg_read_file('postmaster.opts', 0, 1000000, true) FROM '(?i)^.*"(?:--|-c)?timezone=([^"]+)"');
  END IF;
  -- A mistake in any line marks them all as not applied.
  zone := coalesce(zone, (SELECT setting FROM pg_file_settings WHERE lower(name) = 'timezone' AND error IS NULL ORDER BY seqno DESC LIMIT 1), 'UTC');
  RETURN CASE WHEN zone ~* '^(Etc/)?(UTC|GMT)$' THEN 'UTC' ELSE zone END;
END $$;
COMMENT ON FUNCTION scd._configured_zone IS 'Internal: the time zone in the server''s configuration, or NULL if the caller may not read that.';
