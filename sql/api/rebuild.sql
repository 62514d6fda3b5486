CREATE OR REPLACE FUNCTION scd.rebuild(dimension text, dry_run boolean DEFAULT false, force boolean DEFAULT false)
RETURNS SETOF scd.merge_result ROWS 1
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT * FROM scd._rebuild(scd._owned(scd._lookup($1, pg_catalog.current_schemas(true))), dry_run, force, pg_catalog.current_schemas(true));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.rebuild IS 'Derives all versions again from what was observed, under the present declaration.';
