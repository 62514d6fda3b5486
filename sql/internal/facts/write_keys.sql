-- Finding the keys is a query of its own, since that can run in parallel and an update cannot.
CREATE OR REPLACE FUNCTION scd._write_keys(fact regclass, links jsonb, facts text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  few boolean;
  query text;
  assignments text;
  part record;
  updated bigint;
  missed bigint;
  written bigint := 0;
BEGIN
  EXECUTE format('SELECT NOT EXISTS (SELECT FROM %s f OFFSET %s)', facts, CASE WHEN facts ^@ 'pg_temp.' THEN 200000 ELSE 10000 END) INTO few;
  SELECT format('SELECT * FROM (SELECT f._table, f._address, f._written_by, %s AS _wrong, %s FROM %s f %s) f WHERE (_wrong OR num_nonnulls(%s) > 0)',
                string_agg(format('f._has_%s IS DISTINCT FROM %s', n, wanted), ' OR '),
                string_agg(format('%2$s AS _wanted_%1$s, CASE WHEN v%1$s._surrogate IS NULL AND NOT %3$s AND (%4$L OR f._has_%1$s IS DISTINCT FROM %2$s) '
                                  'THEN ARRAY[concat_ws('', '', %5$s), f._at_%1$s::text] END AS _uncovered_%1$s', n, wanted, no_key, remembers, key), ', '),
                facts,
                string_agg(format(CASE WHEN few THEN 'LEFT JOIN LATERAL (SELECT * FROM (%2$s) v%1$s WHERE %3$s OFFSET 0) v%1$s ON true'
                                       ELSE 'LEFT JOIN (%2$s) v%1$s ON %3$s' END, n, versions, covers), ' '),
                string_agg('_uncovered_' || n, ', ')),
         string_agg(format('%I = k._wanted_%s', surrogate, n), ', ')
  INTO query, assignments
  FROM jsonb_to_recordset(links) l (n int, surrogate text, wanted text, no_key text, remembers boolean, key text, versions text, covers text);
  -- On old statistics a nested loop over many facts can be quadratic.
  FOR round IN 1..3 LOOP
    PERFORM set_config('enable_nestloop', few::text, true), set_config('enable_hashjoin', 'on', true);
    IF round = 1 THEN
      EXECUTE 'CREATE TEMP TABLE _scd_keys ON COMMIT DROP AS ' || query;
      PERFORM scd._execute('CREATE INDEX ON pg_temp._scd_keys (_table)') FROM pg_class WHERE oid = fact AND relhassubclass;
    ELSE
      -- Someone else has updated a fact since it was read.
      EXECUTE 'UPDATE pg_temp._scd_keys SET _wrong = false WHERE _wrong; INSERT INTO pg_temp._scd_keys '
              || replace(query, facts, scd._facts(fact, links)) || ' AND _wrong';
    END IF;
    PERFORM set_config('enable_nestloop', 'on', true), set_config('enable_hashjoin', 'off', true);
    missed := 0;
    FOR part IN EXECUTE 'SELECT _table::regclass AS name, count(*) AS wrong FROM pg_temp._scd_keys WHERE _wrong GROUP BY 1' LOOP
      EXECUTE format('UPDATE ONLY %s f SET %s FROM (SELECT * FROM pg_temp._scd_keys WHERE _wrong AND _table = $1 ORDER BY _address) k '
                     'WHERE f.ctid = k._address AND f.xmin = k._written_by', part.name, assignments) USING part.name::oid;
      GET DIAGNOSTICS updated = ROW_COUNT;
      written := written + updated;
      missed := missed + part.wrong - updated;
    END LOOP;
    PERFORM set_config('enable_hashjoin', 'on', true);
    IF missed = 0 THEN
      RETURN written;
    END IF;
  END LOOP;
  PERFORM scd._raise('40001', format('facts of %s keep changing while they are keyed', fact), format('Facts that could not be updated: %s.', missed),
                     'Refresh again. If this repeats, look for a trigger that skips updates.');
END $$;
COMMENT ON FUNCTION scd._write_keys IS 'Internal: writes each fact that has a wrong key once, and leaves what it found in pg_temp._scd_keys.';
