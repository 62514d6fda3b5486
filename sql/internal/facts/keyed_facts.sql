-- The rules of keying. To the facts so far, this adds one link's _wanted, the surrogate key that the fact should hold,
-- and _cause, why no version covers it. Each OFFSET 0 keeps a key's arrays from being carried on to the next join.
CREATE OR REPLACE FUNCTION scd._keyed_facts(so_far text, link jsonb, few_facts text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  l record;
  has text := 'f._has_' || (link ->> 'n');
  -- An array finds an element at once only if all are of one width. A jsonb array always does.
  in_array boolean := (link #>> '{surrogate_column,width}')::int > 0;
  place text;
  found_version text;
  holds_member text;
  no_time text;
BEGIN
  SELECT * INTO l FROM jsonb_to_record(link) x (n int, history boolean, key text, fact_key text, matches text, no_key text, indexed boolean,
    versions text, rows text, takes_first boolean, unknown text, members text, member_of_key text, stays boolean);
  no_time := CASE WHEN l.history THEN format('f._first_%s IS NULL', l.n) ELSE 'false' END;
  IF few_facts IS NOT NULL THEN
    l.rows := format('%s WHERE EXISTS (SELECT FROM %s f WHERE %s IS NOT NULL AND (%s OR %s OR %L))', l.rows, few_facts, has, l.no_key, no_time, l.stays);
    IF l.indexed THEN
      l.versions := format('SELECT v.* FROM (SELECT DISTINCT %s FROM %s f) f, LATERAL (SELECT * FROM (%s) v WHERE %s OFFSET 0) v',
                           l.fact_key, few_facts, l.versions, l.matches);
    END IF;
  END IF;

  -- A fact takes the last version that held while it happened. A key's versions are searched by bisection.
  place := format(CASE WHEN NOT l.history THEN '1' WHEN l.takes_first THEN 'greatest(width_bucket(f._last_%s, v._starts), 1)'
                       ELSE 'width_bucket(f._last_%s, v._starts)' END, l.n);
  found_version := format(CASE WHEN in_array THEN 'v._surrogates[%s]' ELSE '(v._surrogates ->> (%s - 1))::%s' END, place, link #>> '{surrogate_column,base_type}');
  IF l.history THEN
    found_version := format('CASE WHEN f._first_%s < v._ends[%s] THEN %s END', l.n, place, found_version);
  END IF;
  so_far := format($query$(
    SELECT f.*, %2$s AS _found_%1$s, CASE WHEN v._starts IS NULL THEN 'unknown' WHEN %3$s THEN 'early' ELSE 'gap' END AS _missed_%1$s
    FROM %4$s f
    LEFT JOIN (SELECT %5$s, array_agg(_from) AS _starts, array_agg(_end) AS _ends, %6$s(_surrogate) AS _surrogates
               FROM (SELECT * FROM (%7$s) v ORDER BY %5$s, _from) v GROUP BY %5$s) v ON %8$s
    OFFSET 0)$query$,
    l.n, found_version, CASE WHEN l.history THEN format('f._last_%s < v._starts[1]', l.n) ELSE 'false' END, so_far, l.key,
    CASE WHEN in_array THEN 'array_agg' ELSE 'jsonb_agg' END, l.versions, l.matches);

  -- Any other fact keeps a key that cannot be shown to be wrong. Here v is the row that it points at.
  holds_member := CASE WHEN l.members = '' THEN 'false' ELSE format('%s IN (%s)%s', has, l.members, ' AND ' || has || ' <> ' || l.unknown) END;
  RETURN format($query$(
    SELECT f.*,
           CASE WHEN f._found_%1$s IS NOT NULL THEN f._found_%1$s
                WHEN %3$s OR v._surrogate IS NOT NULL AND (%4$s OR %5$s AND %6$s) THEN %2$s
                ELSE coalesce(%7$s, %8$s, CASE WHEN %9$L THEN %2$s END) END AS _wanted_%1$s,
           CASE WHEN f._found_%1$s IS NOT NULL OR %3$s OR %4$s OR %7$s IS NOT NULL THEN NULL
                WHEN %9$L AND v._surrogate IS NOT NULL AND (%6$s) IS NOT TRUE THEN 'elsewhere' ELSE f._missed_%1$s END AS _cause_%1$s
    FROM %10$s f
    LEFT JOIN (%11$s) v ON v._surrogate = CASE WHEN f._found_%1$s IS NULL THEN %2$s END
    OFFSET 0)$query$,
    l.n, has, holds_member, l.no_key, no_time, l.matches, l.member_of_key, coalesce(l.unknown, 'NULL'), l.stays, so_far, l.rows);
END $$;
COMMENT ON FUNCTION scd._keyed_facts IS 'Internal: SQL that finds which row of a dimension each fact should point at.';
