CREATE OR REPLACE FUNCTION scd.explain(dimension text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  RETURN (
    SELECT pg_catalog.jsonb_object_field_text(scd._rehearse(scd._lookup(dimension, path), 'explain', '{}', path), 'sql')
    FROM pg_catalog.current_schemas(true) path);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.explain IS 'The SQL that a merge of the dimension runs, with a comment on each step.';
