CREATE OR REPLACE FUNCTION scd.revoke_read(dimension text, role text)
RETURNS void
LANGUAGE sql AS $$
  SELECT scd._set_read_rights(scd._lookup(dimension, pg_catalog.current_schemas(true)), role, false)
$$;

COMMENT ON FUNCTION scd.revoke_read IS
  'Takes back the right to read the dimension and its runs.';
