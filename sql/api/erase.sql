CREATE OR REPLACE FUNCTION scd.erase(dimension text, key jsonb, columns text[] DEFAULT NULL, replacement jsonb DEFAULT NULL)
RETURNS bigint
LANGUAGE sql AS $$
  SELECT scd._erase(scd._owned(scd._lookup(dimension, path)), key, columns, replacement, path)
  FROM pg_catalog.current_schemas(true) path
$$;

COMMENT ON FUNCTION scd.erase IS
  'Blanks one key''s values for good, in the dimension and in all that pgscd keeps. Returns the rows written.';
