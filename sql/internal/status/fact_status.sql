CREATE OR REPLACE FUNCTION scd._fact_status()
RETURNS TABLE (fact text, links bigint, last_refresh timestamptz, status text, written bigint, problems text[])
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT f.fact, links, refresh_at, status, written, array_remove(ARRAY[scd._step_problem(s)], NULL)
  FROM (SELECT fact, count(*) AS links FROM scd.fact GROUP BY 1) f
  LEFT JOIN scd._last_step(f.fact, (SELECT min(fact::oid) FROM scd._linked WHERE label = f.fact)) s ON true
  ORDER BY 1
$$;
COMMENT ON FUNCTION scd._fact_status IS 'Internal: how each linked fact table is doing.';
