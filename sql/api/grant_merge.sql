CREATE OR REPLACE FUNCTION scd.grant_merge(dimension text, role text) RETURNS void
LANGUAGE sql AS $$ SELECT scd._set_merge_rights(scd._lookup(dimension, pg_catalog.current_schemas(true)), role, true) $$;

COMMENT ON FUNCTION scd.grant_merge IS 'Lets a role merge this one dimension, which includes writing its table.';
