-- The one program that keys facts, for a refresh and for scd.assign_keys. The links are all of one table.
CREATE OR REPLACE FUNCTION scd._key_facts(given scd._all_links[], path name[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET extra_float_digits = 1
SET jit = off SET work_mem = '256MB' SET hash_mem_multiplier = 1 SET random_page_cost = 1.1 SET parallel_tuple_cost = 0.01
SET enable_nestloop = on SET enable_hashjoin = on SET enable_mergejoin = off AS $$
DECLARE
  fact regclass := given[1].fact_oid;
  tables oid[] := scd._fact_tables(fact);
  links jsonb := (SELECT jsonb_agg(scd._link_sql(given[n], n, path) ORDER BY n) FROM generate_subscripts(given, 1) n);
  result record;
  written bigint := 0;
  settled boolean := true;
BEGIN
  -- The links share the memory of one merge. The table's own triggers may need the caller's path.
  PERFORM set_config('work_mem', greatest(pg_size_bytes(coalesce(nullif(current_setting('scd.work_mem', true), ''), '256MB')) / 1024
                                          / ceil(cardinality(given) / 2.0), 64)::bigint::text, true),
          set_config('search_path', scd._trusted_path(path, (SELECT relowner FROM pg_class WHERE oid = fact)), true);
  FOR round IN 1..3 LOOP
    PERFORM scd._find_keys(scd._facts_to_check(fact, links, incremental => round = 1), links, addressed => tables IS NOT NULL);
    PERFORM scd._warn_of_facts(fact, link) FROM jsonb_array_elements(links) link WHERE round = 1;
    -- Such a fact came after the members were inferred. With the unknown member it is no longer new, so the next refresh reads all.
    settled := settled AND NOT EXISTS (
      SELECT FROM jsonb_array_elements(links) link, scd._beside_facts(link, 'rows', format(
        'SELECT true AS late FROM pg_temp._scd_uncovered WHERE _wrong AND _uncovered_%s[3] IN (''unknown'', ''early'') LIMIT 1', link ->> 'n'))
      WHERE link @> '{"infer": true, "linked": true}');
    result := scd._write_keys(fact, links, addressed => tables IS NOT NULL);
    written := written + result.written;
    PERFORM scd._beside_facts(links -> 0, 'leave');
    IF result.missed = 0 THEN
      UPDATE scd._link SET seen_run = CASE WHEN settled THEN (link ->> 'last_run')::bigint END, seen_tables = coalesce(tables, '{}')
      FROM jsonb_array_elements(links) link
      WHERE (link -> 'linked')::boolean AND (fact_oid, home_oid, surrogate) = (fact, 'scd._all_links'::regclass, link ->> 'surrogate');
      RETURN written;
    END IF;
  END LOOP;
  PERFORM scd._raise('40001', format('facts of %s keep changing while they are keyed', fact), format('Facts that could not be updated: %s.', result.missed),
                     'Try again. If this repeats, look for a trigger that skips updates.');
END $$;
COMMENT ON FUNCTION scd._key_facts IS 'Internal: points each fact of a table at its versions, and counts those written.';
