CREATE OR REPLACE FUNCTION scd.validate(dimension text) RETURNS TABLE (problem text, key jsonb, detail text)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
    SELECT p.*
    FROM pg_catalog.current_schemas(true) path,
         scd._perform(scd._lookup(dimension, path), 'validate', '{}', path) found,
         pg_catalog.jsonb_to_record(found) p (problem pg_catalog.text, key pg_catalog.jsonb, detail pg_catalog.text);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.validate IS 'What is wrong with a dimension''s history. No rows means that it is consistent.';
