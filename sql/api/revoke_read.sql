CREATE OR REPLACE FUNCTION scd.revoke_read(dimension text, role text)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._set_read_rights(scd._lookup(dimension, pg_catalog.current_schemas(true)), role, false, true);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.revoke_read IS
  'Takes back the right to read the dimension and its runs.';
