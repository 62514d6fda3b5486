CREATE OR REPLACE FUNCTION scd.erase(dimension text, key jsonb, columns text[] DEFAULT NULL, replacement jsonb DEFAULT NULL)
RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  RETURN (
    SELECT scd._erase(scd._owned(scd._lookup(dimension, path)), key, columns, replacement, path)
    FROM pg_catalog.current_schemas(true) path);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.erase IS
  'Blanks one key''s values for good, in the dimension and in all that pgscd keeps. Returns the rows written.';
