CREATE OR REPLACE FUNCTION scd.revoke_merge(dimension text, role text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._set_merge_rights(scd._lookup(dimension, pg_catalog.current_schemas(true)), role, false);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.revoke_merge IS 'Takes back the right to merge and write the dimension. The right to read stays.';
