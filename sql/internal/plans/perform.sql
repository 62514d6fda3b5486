-- Every setting that a plan changes has a SET clause here, which is what restores it on return.
CREATE OR REPLACE FUNCTION scd._perform(r scd._registry, operation text, arguments jsonb, path name[],
                                        result_type anyelement DEFAULT NULL::jsonb)
RETURNS SETOF anyelement
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off
SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'postgres'
SET extra_float_digits = 1 SET bytea_output = 'hex'
SET work_mem = '256MB' SET maintenance_work_mem = '256MB' SET hash_mem_multiplier = 1 SET jit = off
SET enable_hashjoin = on SET enable_mergejoin = on SET enable_nestloop = on SET enable_memoize = on SET enable_bitmapscan = off
SET random_page_cost = 1.1
AS $$
DECLARE
  build text := scd._hold_release();
  reads_source boolean := operation IN ('merge', 'preview', 'explain');
  writes boolean := operation IN ('merge', 'preview', 'prune', 'undo', 'correct', 'remove', 'rebuild', 'erase', 'infer');
  memory text := nullif(current_setting('scd.work_mem', true), '');
  shape text;
  result text;
BEGIN
  IF writes THEN
    IF reads_source THEN
      PERFORM scd._take_turn(r.dimension, r.source_schema, r.source_name, false);
    ELSE
      PERFORM scd._lock(r.dimension);
    END IF;
    -- The declaration may have changed while we waited.
    r := scd._lookup(format('%I.%I', r.schema_name, r.table_name), path);
  END IF;
  PERFORM scd._check_objects(r, reads_source);
  -- Anyone may read a plan, which names tables and runs nothing.
  IF operation <> 'explain' THEN
    PERFORM scd._hold(r.source_schema, r.source_name, false) WHERE reads_source;
    PERFORM scd._hold(r.schema_name, r.table_name, writes);
    PERFORM scd._hold(r.schema_name, scd._beside('_scd_', r.table_name), true) WHERE writes;
    PERFORM scd._hold(r.schema_name, scd._beside('_scdlog_', r.table_name), writes)
    WHERE writes OR operation IN ('changes', 'as_known_at');
    PERFORM scd._check_snapshot(r.dimension);
  END IF;
  shape := scd._shape(r);
  arguments := arguments || jsonb_build_object(
    'build', build,
    'reshaped', reads_source AND shape IS DISTINCT FROM r.shape,
    'tables', split_part(shape, ':', 1),
    'declaration', encode(sha256(convert_to(r::text || split_part(shape, ':', 1), 'UTF8')), 'hex'));

  IF memory IS NOT NULL THEN
    PERFORM set_config('work_mem', memory, true);
    PERFORM set_config('maintenance_work_mem', greatest(pg_size_bytes(current_setting('work_mem')) / 1024, 1024)::text, true);
  END IF;
  PERFORM set_config('TimeZone', r.time_zone, true),
          set_config('search_path', scd._trusted_path(path, scd._owner(r.schema_name, r.table_name)), true);
  -- For our own routines, which reset the path, to read the source under.
  PERFORM set_config('scd.plan_path', current_setting('search_path'), true);

  result := scd._engine_run(r.dimension, operation, arguments::text);
  RETURN QUERY EXECUTE CASE WHEN pg_typeof(result_type) = 'jsonb'::regtype
                            THEN format('SELECT to_jsonb(result.*) FROM (%s) result', result) ELSE result END;
END $$;

COMMENT ON FUNCTION scd._perform IS 'Internal: runs one of a dimension''s plans on the installed host.';
