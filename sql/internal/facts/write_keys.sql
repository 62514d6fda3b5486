CREATE OR REPLACE FUNCTION scd._write_keys(fact regclass, links jsonb, addressed boolean, OUT written bigint, OUT missed bigint)
LANGUAGE plpgsql AS $$
DECLARE
  head text := (SELECT format('UPDATE %s f SET %s FROM pg_temp._scd_keys k WHERE k._wrong', scd._quoted(fact),
                              string_agg(format('%I = k._wanted_%s', surrogate, n), ', '))
                FROM jsonb_to_recordset(links) l (n int, surrogate text));
  part record;
  updated bigint;
BEGIN
  SELECT 0, 0 INTO written, missed;
  IF NOT addressed THEN
    PERFORM set_config('enable_nestloop', 'off', true);
    SELECT sum((answer ->> 'rows')::bigint) INTO written
    FROM scd._beside_facts(links -> 0, 'run', format('%s AND %s', head, (SELECT string_agg(l ->> 'same_values', ' AND ') FROM jsonb_array_elements(links) l))) answer;
    RETURN;
  END IF;
  PERFORM scd._execute('CREATE INDEX ON pg_temp._scd_keys (_table)') FROM pg_class WHERE oid = fact AND relhassubclass;
  FOR part IN EXECUTE 'SELECT _table, count(*) AS wrong FROM pg_temp._scd_keys WHERE _wrong GROUP BY 1 ORDER BY 1' LOOP
    -- Going by address, in order, writes each page once.
    PERFORM set_config('enable_hashjoin', 'off', true);
    updated := scd._execute(format('%s AND k._table = %s AND f.ctid = k._address AND f.xmin = k._written_by AND %s',
                                   head, part._table, scd._in_partition(part._table)));
    PERFORM set_config('enable_hashjoin', 'on', true);
    written := written + updated;
    missed := missed + part.wrong - updated;
  END LOOP;
END $$;
COMMENT ON FUNCTION scd._write_keys IS 'Internal: writes each fact that has a wrong key once, unless someone else has since it was read.';
