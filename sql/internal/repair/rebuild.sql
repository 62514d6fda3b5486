CREATE OR REPLACE FUNCTION scd._rebuild(r scd._registry, dry_run boolean, force boolean, path name[]) RETURNS scd.merge_result
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET IntervalStyle = 'postgres' AS $$
DECLARE
  arguments jsonb := jsonb_build_object('undone', 0, 'force', force IS TRUE, 'started_at', clock_timestamp());
BEGIN
  IF dry_run THEN
    RETURN jsonb_populate_record(NULL::scd.merge_result, scd._rehearse(r, 'rebuild', arguments, path) - 'run_id');
  END IF;
  RETURN scd._perform(r, 'rebuild', arguments, path, NULL::scd.merge_result);
END $$;

COMMENT ON FUNCTION scd._rebuild IS 'Internal: scd.rebuild.';
