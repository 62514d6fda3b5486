-- A fact is found again by its address. Those of a view, or of a foreign or distributed table, have none, and then no table is listed.
CREATE OR REPLACE FUNCTION scd._fact_tables(fact regclass) RETURNS oid[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT array_agg(c.oid) FROM scd._source_relations(fact) relation JOIN pg_class c ON c.oid = relation
  WHERE NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid AND inhdetachpending)
  HAVING bool_and(relkind IN ('r', 'p')) AND has_table_privilege(fact, 'SELECT') AND NOT scd._is_distributed(fact)
$$;
COMMENT ON FUNCTION scd._fact_tables IS 'Internal: a fact table and its partitions, or NULL if its rows have no address.';
