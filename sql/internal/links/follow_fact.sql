CREATE OR REPLACE FUNCTION scd._follow_fact(target regclass) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  -- A linked table that took the name of another brings its own links.
  SELECT scd._drop_link(fact_schema, fact_name, surrogate)
  FROM (SELECT *, row_number() OVER (PARTITION BY surrogate ORDER BY meant DESC, same_table DESC, label = scd._display(fact_schema, fact_name)) AS rank
        FROM scd._linked WHERE fact = target) t
  WHERE rank > 1;
  UPDATE scd._link l SET fact_schema = nspname, fact_name = relname
  FROM scd._linked t, pg_class c JOIN pg_namespace s ON s.oid = relnamespace
  WHERE (t.fact_schema, t.fact_name, t.surrogate) = (l.fact_schema, l.fact_name, l.surrogate) AND t.fact = target AND t.meant AND c.oid = target
$$;
COMMENT ON FUNCTION scd._follow_fact IS 'Internal: locks the links of a fact table, and notes which table it is now.';
