CREATE OR REPLACE FUNCTION scd.merge(dimension text, as_of timestamptz DEFAULT NULL, dry_run boolean DEFAULT false, force boolean DEFAULT false)
RETURNS SETOF scd.merge_result ROWS 1
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT * FROM scd._merge(NULL, dimension, as_of, dry_run, force, pg_catalog.current_schemas(true));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.merge IS 'Merges the source into a dimension of either type, in the caller''s transaction.';
