CREATE OR REPLACE FUNCTION scd.undo(dimension text, run_id bigint, remove boolean DEFAULT false, through bigint DEFAULT NULL)
RETURNS SETOF scd.merge_result ROWS 1
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT * FROM scd._undo(scd._owned(scd._lookup($1, pg_catalog.current_schemas(true))), $2, $4, $3, pg_catalog.current_schemas(true));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.undo IS 'Takes back one run, or every merge of a range, and keeps what later runs brought.';
