CREATE OR REPLACE FUNCTION scd.grant_merge(dimension text, role text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._set_merge_rights(scd._lookup(dimension, pg_catalog.current_schemas(true)), role, true);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.grant_merge IS 'Lets a role merge this one dimension, which includes writing its table.';
