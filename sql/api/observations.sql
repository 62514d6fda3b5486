CREATE OR REPLACE FUNCTION scd.observations(dimension text, key jsonb)
RETURNS TABLE (at timestamptz, kind text, "values" jsonb, run_id bigint, note text, stands boolean, state text, replaced_by bigint,
               version text, valid_from timestamptz)
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT * FROM scd._observations(scd._lookup($1, pg_catalog.current_schemas(true)), $2, pg_catalog.current_schemas(true));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.observations IS 'What was observed of one key, by which run, and what has become of it.';
