-- A fact with only a date happened between that day's first instant and its last.
CREATE OR REPLACE FUNCTION scd._fact_time(r scd._registry, fact regclass, occurred_at text, value text, OUT first text, OUT last text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  occurred record;
  in_zone text;
BEGIN
  IF r.type = 1 THEN
    SELECT 'NULL::timestamp', 'NULL::timestamp' INTO first, last;
    RETURN;
  ELSIF occurred_at IS NULL THEN
    PERFORM scd._raise('22023', format('occurred_at is NULL, and dimension %s keeps history', r.dimension), NULL,
                       'Name the column that says when each fact happened.');
  END IF;
  occurred := scd._fact_column(fact, occurred_at);
  IF occurred.type IN ('integer', 'bigint') THEN
    -- A date dimension keeps numbers such as -1 and 99999999 for "no date".
    value := format('CASE WHEN %1$s BETWEEN 10000101 AND 99991231 AND %3$s BETWEEN 1 AND 12 AND %4$s > 0 THEN '
                    'CASE WHEN %4$s <= 28 OR extract(day FROM make_date(%2$s, %3$s, 1) + (%4$s - 1)) = %4$s THEN make_date(%2$s, %3$s, %4$s) END END',
                    value, format('(%s::int / 10000)', value), format('mod(%s / 100, 100)::int', value), format('mod(%s, 100)::int', value));
  ELSIF occurred.type !~ '^(date|timestamp.* zone)$' THEN
    PERFORM scd._raise('42804', format('column %s of fact table %s is of type %s', occurred.quoted, fact, occurred.type), NULL,
                       'occurred_at must be a date, a timestamp, or an integer such as 20240131.');
  END IF;
  in_zone := CASE WHEN (occurred.type ~ 'with time zone') <> (lower(r.settled ->> 'time_type') = 'timestamptz')
                  THEN format(' AT TIME ZONE %L', scd._zone(r.time_zone)) END;
  first := format('(%s::%s%s)', value, CASE WHEN occurred.type ~ 'with time zone' THEN 'timestamptz' ELSE 'timestamp' END, in_zone);
  last := CASE WHEN occurred.type ^@ 'timestamp' THEN first
               ELSE format('((%s::date + 1)::timestamp%s - interval ''1 microsecond'')', value, in_zone) END;
END $$;
COMMENT ON FUNCTION scd._fact_time IS 'Internal: SQL for when a fact happened, in the type and zone of a dimension''s periods.';
