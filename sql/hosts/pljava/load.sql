CREATE OR REPLACE FUNCTION scd._load(installed_build text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  -- A connection keeps the jar that it first loaded, which must not run on a newer catalog.
  IF scd._java_load() <> installed_build THEN
    PERFORM scd._raise('55000', 'pgscd was upgraded after this connection loaded it', NULL, 'Reconnect, and try again.');
  END IF;
END $$;

COMMENT ON FUNCTION scd._load IS 'Internal: has the engine ready in this connection, or refuses if it is an old one.';
