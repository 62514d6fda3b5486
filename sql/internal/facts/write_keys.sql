-- Finding the keys and sorting them by address is a query of its own, since that can run in parallel and an update cannot.
CREATE OR REPLACE FUNCTION scd._write_keys(fact regclass, links jsonb, facts text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  few boolean;
  query text;
  assignments text;
  part record;
  updated bigint;
  missed bigint;
  uncovered boolean := false;
  written bigint := 0;
BEGIN
  EXECUTE format('SELECT NOT EXISTS (SELECT FROM %s f OFFSET %s)', facts, CASE WHEN facts ^@ 'pg_temp.' THEN 200000 ELSE 10000 END) INTO few;
  SELECT format('SELECT *, num_nonnulls(%5$s) > 0 AS _uncovered '
                'FROM (SELECT f._table, f._address, f._written_by, %1$s AS _wrong, %2$s FROM %3$s f %4$s) f WHERE (_wrong OR num_nonnulls(%5$s) > 0)',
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
      EXECUTE 'CREATE TEMP TABLE _scd_keys ON COMMIT DROP AS ' || query || ' ORDER BY _address';
      PERFORM scd._execute('CREATE INDEX ON pg_temp._scd_keys (_table)') FROM pg_class WHERE oid = fact AND relhassubclass;
    ELSE
      -- Someone else has updated a fact since it was read.
      EXECUTE 'UPDATE pg_temp._scd_keys SET _wrong = false WHERE _wrong; INSERT INTO pg_temp._scd_keys '
              || replace(query, facts, scd._facts(fact, links)) || ' AND _wrong';
    END IF;
    PERFORM set_config('enable_nestloop', 'on', true), set_config('enable_hashjoin', 'off', true);
    missed := 0;
    FOR part IN EXECUTE 'SELECT _table::regclass AS name, count(*) FILTER (WHERE _wrong) AS wrong, bool_or(_uncovered) AS uncovered '
                        'FROM pg_temp._scd_keys GROUP BY 1' LOOP
      uncovered := uncovered OR part.uncovered;
      CONTINUE WHEN part.wrong = 0;
      EXECUTE format('UPDATE ONLY %s f SET %s FROM (SELECT * FROM pg_temp._scd_keys WHERE _wrong AND _table = $1 OFFSET 0) k '
                     'WHERE f.ctid = k._address AND f.xmin = k._written_by', part.name, assignments) USING part.name::oid;
      GET DIAGNOSTICS updated = ROW_COUNT;
      written := written + updated;
      missed := missed + part.wrong - updated;
    END LOOP;
    PERFORM set_config('enable_hashjoin', 'on', true);
    IF missed = 0 THEN
      IF NOT uncovered THEN
        TRUNCATE pg_temp._scd_keys;
      END IF;
      RETURN written;
    END IF;
  END LOOP;
  PERFORM scd._raise('40001', format('facts of %s keep changing while they are keyed', fact), format('Facts that could not be updated: %s.', missed),
                     'Refresh again. If this repeats, look for a trigger that skips updates.');
END $$;
COMMENT ON FUNCTION scd._write_keys IS 'Internal: writes each fact that has a wrong key once, and leaves those that no version covers in pg_temp._scd_keys.';
