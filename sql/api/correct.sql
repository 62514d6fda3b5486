CREATE OR REPLACE FUNCTION scd.correct(dimension text, key jsonb, at anycompatible, "values" jsonb)
RETURNS SETOF scd.merge_result ROWS 1
LANGUAGE sql AS $$
  SELECT result.* FROM pg_catalog.current_schemas(true) path, scd._correct(scd._owned(scd._lookup($1, path)), $2, $3, $4, path) result
$$;
COMMENT ON FUNCTION scd.correct IS 'Puts values right in the whole version that covers a time, under its surrogate key.';
