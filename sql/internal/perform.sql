-- Every setting that a plan changes has a SET clause here, which is what restores it on return.
CREATE OR REPLACE FUNCTION scd._perform(r scd._registry, operation text, arguments jsonb, path name[])
RETURNS SETOF jsonb
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'postgres'
SET extra_float_digits = 1 SET bytea_output = 'hex'
SET work_mem = '256MB' SET maintenance_work_mem = '256MB' SET hash_mem_multiplier = 1 SET jit = off
SET enable_hashjoin = on SET enable_mergejoin = on SET enable_nestloop = on SET enable_memoize = on
SET random_page_cost = 1.1
AS $$
DECLARE
  build text := scd._hold_release();
  reads_source boolean := operation IN ('merge', 'explain');
  memory text := nullif(current_setting('scd.work_mem', true), '');
BEGIN
  IF operation IN ('merge', 'prune') OR arguments @> '{"infer": true}' THEN
    PERFORM scd._lock(r.dimension);
    -- The declaration may have changed while we waited.
    r := scd._lookup(format('%I.%I', r.schema_name, r.table_name), path);
  END IF;
  PERFORM scd._check_objects(r, reads_source);
  arguments := arguments || jsonb_build_object(
    'build', build,
    'reshaped', reads_source AND scd._shape(r) IS DISTINCT FROM r.shape,
    'declaration', encode(sha256(convert_to(r::text, 'UTF8')), 'hex'));

  IF memory IS NOT NULL THEN
    PERFORM set_config('work_mem', memory, true);
    PERFORM set_config('maintenance_work_mem', greatest(pg_size_bytes(current_setting('work_mem')) / 1024, 1024)::text, true);
  END IF;
  PERFORM set_config('TimeZone', r.time_zone, true),
          set_config('search_path', scd._trusted_path(path, scd._owner(r.schema_name, r.table_name)), true);

  RETURN QUERY EXECUTE format('SELECT to_jsonb(result.*) FROM (%s) result',
                              scd._engine_run(r.dimension, operation, arguments::text));
END $$;

COMMENT ON FUNCTION scd._perform IS 'Internal: runs one of a dimension''s plans on the installed host.';
