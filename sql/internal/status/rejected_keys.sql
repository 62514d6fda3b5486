CREATE OR REPLACE FUNCTION scd._rejected_keys(label text, run bigint) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT string_agg(format('(%s) has %s', key, reason), E'\n' ORDER BY key, reason)
  FROM (SELECT DISTINCT key, reason
        FROM scd.reject, LATERAL (
          SELECT string_agg(format('%s = %s', c ->> 'source', coalesce(source_row ->> (c ->> 'source'), 'NULL')), ', ')
          FROM scd._registry r, jsonb_array_elements(settled -> 'carried') c
          WHERE r.dimension = label AND c ->> 'role' = 'key') k (key)
        WHERE dimension = label AND run_id = run ORDER BY key, reason LIMIT 5) first
$$;
COMMENT ON FUNCTION scd._rejected_keys IS 'Internal: the first keys that a run rejected, with the reasons, for those who may merge.';
