-- The rules of keying. To the facts so far, this adds one link's _wanted, the surrogate key that the fact should hold,
-- and _cause, why no version covers it. Each OFFSET keeps a key's arrays from being carried on to the next join, and
-- is quoted because a plain 0 would keep the query from running in parallel.
CREATE OR REPLACE FUNCTION scd._keyed_facts(so_far text, link jsonb, few_facts text, checks_held boolean) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  l record;
  has text := 'f._has_' || (link ->> 'n');
  -- An array finds an element at once only if all are of one width. A jsonb array always does.
  in_array boolean := (link #>> '{surrogate_column,width}')::int > 0;
  place text;
  found_version text;
  holds_member text;
  keeps text;
BEGIN
  SELECT * INTO l FROM jsonb_to_record(link) x (n int, history boolean, key text, fact_key text, matches text, no_key text, no_time text,
    indexed boolean, versions text, rows text, takes_first boolean, unknown text, members text, member_of_key text, stays boolean);
  IF few_facts IS NOT NULL AND l.indexed THEN
    l.versions := format('SELECT v.* FROM (SELECT DISTINCT %s FROM %s f) f, LATERAL (SELECT * FROM (%s) v WHERE %s OFFSET 0) v',
                         l.fact_key, few_facts, l.versions, l.matches);
  END IF;

  -- A fact takes the last version that held while it happened. A key's versions are searched by bisection,
  -- and their ends matter only from the first gap on.
  place := format(CASE WHEN NOT l.history THEN '1' WHEN l.takes_first THEN 'greatest(width_bucket(f._last_%s, v._starts), 1)'
                       ELSE 'width_bucket(f._last_%s, v._starts)' END, l.n);
  found_version := format(CASE WHEN in_array THEN 'v._surrogates[%s]' ELSE '(v._surrogates ->> nullif(%s - 1, -1))::%s' END,
                          place, link #>> '{surrogate_column,base_type}');
  IF l.history THEN
    found_version := format('CASE WHEN f._first_%1$s < v._no_gap_before OR f._first_%1$s < v._ends[%2$s] THEN %3$s END', l.n, place, found_version);
  END IF;
  so_far := format($query$(
    SELECT f.*, %2$s AS _found_%1$s, v._start AS _start_%1$s
    FROM %3$s f
    LEFT JOIN (SELECT %4$s, min(_from) AS _start, array_agg(_from) AS _starts, array_agg(_end) AS _ends, %5$s(_surrogate) AS _surrogates,
                      CASE WHEN (array_agg(_from))[2:] = trim_array(array_agg(_end), 1) THEN max(_end) ELSE min(_end) END AS _no_gap_before
               FROM (SELECT * FROM (%6$s) v ORDER BY %4$s, _from) v GROUP BY %4$s) v ON %7$s
    OFFSET '0')$query$,
    l.n, found_version, so_far, l.key, CASE WHEN in_array THEN 'array_agg' ELSE 'jsonb_agg' END, l.versions, l.matches);

  -- Any other fact keeps a key that cannot be shown to be wrong. Here v is the row that it points at, if that is checked.
  holds_member := CASE WHEN l.members = '' THEN 'false' ELSE format('%s IN (%s)%s', has, l.members, ' AND ' || has || ' <> ' || l.unknown) END;
  keeps := CASE WHEN checks_held THEN format('v._surrogate IS NOT NULL AND (%s OR %s AND %s)', l.no_key, l.no_time, l.matches)
                ELSE format('%s IS NOT NULL AND (%s OR %s)', has, l.no_key, l.no_time) END;
  RETURN format($query$(
    SELECT f.*,
           CASE WHEN f._found_%1$s IS NOT NULL THEN f._found_%1$s WHEN %3$s OR %4$s THEN %2$s
                ELSE coalesce(%5$s, %6$s, CASE WHEN %7$L THEN %2$s END) END AS _wanted_%1$s,
           CASE WHEN f._found_%1$s IS NOT NULL OR %3$s OR %8$s OR %5$s IS NOT NULL THEN NULL WHEN %9$s THEN 'elsewhere'
                WHEN f._start_%1$s IS NULL THEN 'unknown' WHEN f._last_%1$s < f._start_%1$s THEN 'early' ELSE 'gap' END AS _cause_%1$s
    FROM %10$s f %11$s)$query$,
    l.n, has, holds_member, keeps, l.member_of_key, coalesce(l.unknown, 'NULL'), l.stays, l.no_key,
    CASE WHEN checks_held AND l.stays THEN format('v._surrogate IS NOT NULL AND (%s) IS NOT TRUE', l.matches) ELSE 'false' END, so_far,
    CASE WHEN checks_held THEN format('LEFT JOIN (%s) v ON v._surrogate = CASE WHEN f._found_%s IS NULL THEN %s END', l.rows, l.n, has) END);
END $$;
COMMENT ON FUNCTION scd._keyed_facts IS 'Internal: SQL that finds which row of a dimension each fact should point at.';
