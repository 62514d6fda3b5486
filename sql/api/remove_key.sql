CREATE OR REPLACE FUNCTION scd.remove_key(dimension text, key jsonb)
RETURNS SETOF scd.merge_result ROWS 1
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY
    SELECT result.*
    FROM pg_catalog.current_schemas(true) path, scd._owned(scd._lookup($1, path)) r, scd._given_key(r, $2) given,
         scd._perform(r, 'remove', scd._row_images(r) OPERATOR(pg_catalog.||) pg_catalog.jsonb_build_object(
           'undone', 0, 'key', given::pg_catalog.text, 'started_at', pg_catalog.clock_timestamp()), path, NULL::scd.merge_result) result;
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;
COMMENT ON FUNCTION scd.remove_key IS 'Deletes a key that should never have been loaded, with all that is kept of it.';
