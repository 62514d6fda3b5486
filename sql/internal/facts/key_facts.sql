CREATE OR REPLACE FUNCTION scd._key_facts(wanted text, only_infer boolean, path name[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET jit = off SET work_mem = '256MB'
SET hash_mem_multiplier = 1 SET enable_nestloop = on SET enable_hashjoin = on SET enable_mergejoin = off SET random_page_cost = 1.1 AS $$
DECLARE
  target regclass := (SELECT min(fact::oid) FROM scd._linked WHERE label = wanted);
  links jsonb;
  link jsonb;
  facts text;
  written bigint;
BEGIN
  PERFORM scd._hold_release();
  IF target IS NULL THEN
    PERFORM scd._raise('42P01', format('fact table %s does not exist', wanted), NULL, 'Create it again, or forget its links with scd.unlink.');
  ELSIF wanted NOT IN (SELECT label FROM scd._linked WHERE owns) THEN
    PERFORM scd._raise('42501', format('must be owner of fact table %s', wanted), NULL, 'scd.fact names its owner.');
  END IF;
  PERFORM scd._follow_fact(target);
  EXECUTE format('LOCK TABLE %s IN ROW EXCLUSIVE MODE', target);
  SELECT jsonb_agg(scd._link_sql(link_row, target, n, path) ORDER BY n) INTO links
  FROM (SELECT ROW(l.*)::scd._all_links AS link_row, row_number() OVER (ORDER BY surrogate) AS n FROM scd._link l
        WHERE fact_oid = target AND home_oid = 'scd._all_links'::regclass AND dimension IN (SELECT dimension FROM scd._registry WHERE declared)) l;
  IF links IS NULL THEN
    RETURN 0;
  END IF;
  -- The links share the memory of one merge. The table's own triggers may need the caller's path.
  PERFORM set_config('work_mem', greatest(pg_size_bytes(coalesce(nullif(current_setting('scd.work_mem', true), ''), '256MB')) / 1024
                                          / ceil(jsonb_array_length(links) / 2.0), 64)::bigint::text, true),
          set_config('search_path', scd._trusted_path(path, (SELECT relowner FROM pg_class WHERE oid = target)), true);
  facts := scd._facts_to_check(target, links);
  IF only_infer THEN
    EXECUTE format('CREATE TEMP VIEW _scd_inferred_from AS SELECT * FROM %s f', facts);
    FOR link IN SELECT l FROM jsonb_array_elements(links) l WHERE (l -> 'infer')::boolean LOOP
      PERFORM scd._perform(r, 'assign_keys', (link -> 'arguments') || '{"fact": "pg_temp._scd_inferred_from", "infer": true, "only_infer": true}', path)
      FROM scd._registry r WHERE dimension = link ->> 'dimension';
    END LOOP;
    DROP VIEW pg_temp._scd_inferred_from;
    RETURN NULL;
  END IF;
  written := scd._write_keys(target, links, facts);
  PERFORM scd._warn_of_facts(target, wanted, l) FROM jsonb_array_elements(links) l;
  UPDATE scd._link SET seen_run = (l ->> 'last_run')::bigint FROM jsonb_array_elements(links) l WHERE fact_oid = target AND surrogate = l ->> 'surrogate';
  RETURN written;
END $$;
COMMENT ON FUNCTION scd._key_facts IS 'Internal: keys a fact table by all of its links, or adds the inferred members that they need.';
