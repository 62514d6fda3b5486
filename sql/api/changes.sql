CREATE OR REPLACE FUNCTION scd.changes(dimension text, run_id bigint)
RETURNS TABLE (action text, key jsonb, changed text[], old jsonb, new jsonb)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
BEGIN
  RETURN QUERY
    SELECT c.*
    FROM pg_catalog.current_schemas(true) path, scd._lookup($1, path) r, scd._past_run(r, $2) run,
         scd._listed(r, 'changes', pg_catalog.jsonb_build_object('run', run.run_id, 'first_load', run.first_load), path) c;
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.changes IS
  'The rows that a past run wrote, before and after.';
