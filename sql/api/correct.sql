CREATE OR REPLACE FUNCTION scd.correct(dimension text, key jsonb, at anycompatible, "values" jsonb)
RETURNS SETOF scd.merge_result ROWS 1
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT result.* FROM pg_catalog.current_schemas(true) path, scd._correct(scd._owned(scd._lookup($1, path)), $2, $3, $4, path) result;
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;
COMMENT ON FUNCTION scd.correct IS 'Puts values right in the whole version that covers a time, under its surrogate key.';
