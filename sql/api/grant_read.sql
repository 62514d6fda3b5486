CREATE OR REPLACE FUNCTION scd.grant_read(dimension text, role text)
RETURNS void
LANGUAGE sql AS $$
  SELECT scd._set_read_rights(scd._lookup(dimension, pg_catalog.current_schemas(true)), role, true)
$$;

COMMENT ON FUNCTION scd.grant_read IS
  'Lets a role read this one dimension and its runs, and validate it.';
