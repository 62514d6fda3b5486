-- A JDBC driver sends its JVM's zone when it connects, which hides the server's. Only a superuser may
-- read the configuration files, so this runs with the rights of the role that installed pgscd.
CREATE OR REPLACE FUNCTION scd._database_zone() RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' AS $$
DECLARE
  zone text;
BEGIN
  SELECT substr(setting, strpos(setting, '=') + 1) INTO zone
  FROM pg_db_role_setting, unnest(setconfig) setting
  WHERE setting ILIKE 'timezone=%'
    AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
    AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
  ORDER BY setrole = 0, setdatabase = 0 LIMIT 1;
  SET LOCAL TimeZone TO DEFAULT;
  zone := coalesce(zone, (SELECT setting FROM pg_settings WHERE name = 'TimeZone' AND source <> 'client'));
  IF zone IS NULL AND has_table_privilege('pg_file_settings', 'SELECT')
     AND has_function_privilege('pg_show_all_file_settings()', 'EXECUTE') THEN
    zone := (SELECT setting FROM pg_file_settings WHERE lower(name) = 'timezone' AND applied ORDER BY seqno DESC LIMIT 1);
  END IF;
  -- initdb gives both settings the same value.
  zone := coalesce(zone, current_setting('log_timezone'));
  RETURN CASE WHEN zone ~* '^(Etc/)?(UTC|GMT)$' THEN 'UTC' ELSE zone END;
END $$;
COMMENT ON FUNCTION scd._database_zone IS 'Internal: the time zone that a plain psql session of this login would have.';
