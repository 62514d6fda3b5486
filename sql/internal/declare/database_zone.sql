-- A JDBC driver sends its JVM's zone when it connects, which hides the server's. Few roles may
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
  zone := coalesce(zone, scd._configured_zone());
  RETURN CASE WHEN zone ~* '^(Etc/)?(UTC|GMT)$' THEN 'UTC' ELSE zone END;
END $$;
COMMENT ON FUNCTION scd._database_zone IS 'Internal: the time zone that a plain psql session of this login would have, or NULL if that cannot be read.';
