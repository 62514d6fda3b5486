CREATE OR REPLACE FUNCTION scd._load(installed_build text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- Once a connection has named a setting it exists, even after a rollback, just as loaded classes do.
  IF current_setting('scd.engine_loaded', true) IS NULL THEN
    PERFORM scd._start_java();
    PERFORM set_config('scd.engine_loaded', '', true);
  END IF;
  -- A connection keeps the jar that it first loaded, which must not run on a newer catalog.
  IF scd._java_load() <> installed_build THEN
    PERFORM scd._raise('55000', 'pgscd was upgraded after this connection loaded it', NULL, 'Reconnect, and try again.');
  END IF;
END $$;

COMMENT ON FUNCTION scd._load IS 'Internal: has the engine ready in this connection, or refuses if it is an old one.';
