-- Finding the keys and sorting them by address is a query of its own, since that can run in parallel and an update cannot.
CREATE OR REPLACE FUNCTION scd._find_keys(facts text, links jsonb, addressed boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  keyed text := format('(SELECT * FROM %s f OFFSET 0)', facts);
  -- A few facts look their keys up, and many read the whole dimension.
  few boolean := NOT EXISTS (SELECT FROM scd._beside_facts(links -> 0, 'rows', format(
                   'SELECT true AS many FROM %s f OFFSET %s LIMIT 1', facts, CASE WHEN facts ^@ 'pg_temp.' THEN 200000 ELSE 10000 END)));
  link jsonb;
BEGIN
  FOR link IN SELECT jsonb_array_elements(links) LOOP
    keyed := scd._keyed_facts(keyed, link, CASE WHEN few THEN facts END);
  END LOOP;
  -- On old statistics a nested loop can be quadratic.
  PERFORM set_config('enable_nestloop', 'off', true);
  PERFORM scd._beside_facts(links -> 0, 'fill', format(
            'SELECT * FROM (SELECT %s, _copies, %s AS _wrong, %s FROM %s f) f WHERE _wrong OR num_nonnulls(%s) > 0%s',
            CASE WHEN addressed THEN '_table, _address, _written_by' ELSE string_agg(aliases, ', ') END,
            string_agg(wrong, ' OR '),
            string_agg(format('_wanted_%1$s, CASE WHEN _cause_%1$s IS NOT NULL AND (%2$L OR %3$s) '
                              'THEN ARRAY[concat_ws('', '', %4$s), _first_%1$s::text, _cause_%1$s] END AS _uncovered_%1$s', n, warns_if_unchanged, wrong, fact_key), ', '),
            keyed, string_agg('_uncovered_' || n, ', '), CASE WHEN addressed THEN ' ORDER BY _address' END), 'pg_temp._scd_keys')
  FROM jsonb_to_recordset(links) l (n int, aliases text, fact_key text, warns_if_unchanged boolean),
       format('_has_%1$s IS DISTINCT FROM _wanted_%1$s', n) wrong;
  PERFORM set_config('enable_nestloop', 'on', true);
END $$;
COMMENT ON FUNCTION scd._find_keys IS 'Internal: puts the facts that have a wrong key, or no version, in pg_temp._scd_keys.';
