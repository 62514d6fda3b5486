CREATE OR REPLACE FUNCTION scd.preview(dimension text, as_of timestamptz DEFAULT NULL, force boolean DEFAULT false)
RETURNS TABLE (action text, key jsonb, changed text[], old jsonb, new jsonb)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
    SELECT c.*
    FROM pg_catalog.current_schemas(true) path,
         scd._listed(scd._lookup(dimension, path), 'preview',
                     pg_catalog.jsonb_build_object('as_of', coalesce(pg_catalog.to_jsonb(as_of), '""'), 'dry_run', true,
                                                   'force', force IS TRUE), path) c;
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.preview IS
  'The rows that a merge would write, before and after. Changes nothing.';
