CREATE OR REPLACE FUNCTION scd._is_small(source regclass) RETURNS boolean
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(sum(pg_relation_size(part)), 0) < 2000000 FROM scd._source_relations(source) part
$$;
COMMENT ON FUNCTION scd._is_small IS 'Internal: whether the tables beneath a source are so small that each row is best looked up.';
