-- Finding the keys is a query of its own, since that can run in parallel and an update cannot.
CREATE OR REPLACE FUNCTION scd._find_keys(facts text, links jsonb, addressed boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  keyed text := format('(SELECT * FROM %s f OFFSET ''0'')', facts);
  survey text := (SELECT format('SELECT count(*) AS facts, ARRAY[%s] AS checks_held FROM %s f', string_agg(format(
                           'CASE WHEN bool_or(f._has_%1$s IS NOT NULL AND (%2$s OR %3$s OR %4$L)) THEN %1$s END', n, no_key, no_time, stays), ', '), facts)
                  FROM jsonb_to_recordset(links) l (n int, no_key text, no_time text, stays boolean));
  answers jsonb[] := ARRAY(SELECT scd._beside_facts(links -> 0, 'rows', survey));
  -- A few facts look their keys up, and many read the whole dimension.
  few boolean := (SELECT sum((answer ->> 'facts')::bigint) FROM unnest(answers) answer) <= CASE WHEN facts ^@ 'pg_temp.' THEN 200000 ELSE 10000 END;
  -- Joins keep the table's order unless a hash spills, and a version takes about 150 bytes there.
  sorts boolean := addressed AND (few OR (SELECT max((l ->> 'versions_stored')::numeric) * 150 FROM jsonb_array_elements(links) l)
                                         > pg_size_bytes(current_setting('work_mem')));
  uncovered text := (SELECT format('num_nonnulls(%s) > 0', string_agg('_uncovered_' || (l ->> 'n'), ', ')) FROM jsonb_array_elements(links) l);
  link jsonb;
BEGIN
  FOR link IN SELECT jsonb_array_elements(links) LOOP
    keyed := scd._keyed_facts(keyed, link, CASE WHEN few THEN facts END,
                              EXISTS (SELECT FROM unnest(answers) answer WHERE answer -> 'checks_held' @> (link -> 'n')));
  END LOOP;
  -- On old statistics a nested loop can be quadratic.
  PERFORM set_config('enable_nestloop', 'off', true);
  PERFORM scd._beside_facts(links -> 0, 'fill', format(
            'SELECT * FROM (SELECT %s, _copies, %s AS _wrong, %s FROM %s f OFFSET ''0'') f WHERE _wrong OR %s%s',
            CASE WHEN addressed THEN '_table, _address, _written_by' ELSE string_agg(aliases, ', ') END,
            string_agg(wrong, ' OR '),
            string_agg(format('_wanted_%1$s, CASE WHEN _cause_%1$s IS NOT NULL AND (%2$L OR %3$s) '
                              'THEN ARRAY[concat_ws('', '', %4$s), _first_%1$s::text, _cause_%1$s] END AS _uncovered_%1$s', n, warns_if_unchanged, wrong, fact_key), ', '),
            keyed, uncovered, CASE WHEN sorts THEN ' ORDER BY _address' END), 'pg_temp._scd_keys')
  FROM jsonb_to_recordset(links) l (n int, aliases text, fact_key text, warns_if_unchanged boolean),
       format('_has_%1$s IS DISTINCT FROM _wanted_%1$s', n) wrong;
  PERFORM set_config('enable_nestloop', 'on', true);
  PERFORM scd._beside_facts(links -> 0, 'fill', 'SELECT * FROM pg_temp._scd_keys WHERE ' || uncovered, 'pg_temp._scd_uncovered');
END $$;
COMMENT ON FUNCTION scd._find_keys IS 'Internal: puts the facts to write in pg_temp._scd_keys, and those to warn of in pg_temp._scd_uncovered.';
