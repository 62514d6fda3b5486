CREATE OR REPLACE FUNCTION scd.undo(dimension text, run_id bigint, remove boolean DEFAULT false)
RETURNS SETOF scd.merge_result ROWS 1
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY
    SELECT result.*
    FROM pg_catalog.current_schemas(true) path, scd._owned(scd._lookup($1, path)) r, scd._check_undo(r, $2) plan,
         scd._perform(r, plan, scd._row_images(r) OPERATOR(pg_catalog.||) pg_catalog.jsonb_build_object(
           'undone', $2, 'remove', remove IS TRUE, 'started_at', pg_catalog.clock_timestamp()), path, NULL::scd.merge_result) result;
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;
COMMENT ON FUNCTION scd.undo IS 'Takes back one merge, correction or removal, and keeps what later runs brought.';
