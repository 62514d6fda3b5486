-- A table that was created anew, or restored, has facts that no refresh has seen.
CREATE OR REPLACE FUNCTION scd._follow_fact(target regclass) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  UPDATE scd._link l
  SET fact_schema = nspname, fact_name = relname, fact_oid = target, home_oid = 'scd._all_links'::regclass,
      seen_run = CASE WHEN fact_oid = target AND home_oid = 'scd._all_links'::regclass THEN seen_run END
  FROM scd._linked t, pg_class c JOIN pg_namespace s ON s.oid = relnamespace
  WHERE (t.fact_schema, t.fact_name, t.surrogate) = (l.fact_schema, l.fact_name, l.surrogate) AND t.fact = target AND c.oid = target
$$;
COMMENT ON FUNCTION scd._follow_fact IS 'Internal: locks the links of a fact table, and notes which table it is now.';
