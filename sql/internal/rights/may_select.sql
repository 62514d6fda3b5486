CREATE OR REPLACE FUNCTION scd._may_select(relation regclass) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT EXISTS (SELECT FROM pg_class
                 WHERE oid = relation AND has_table_privilege(oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE'))
$$;
COMMENT ON FUNCTION scd._may_select IS 'Internal: whether a relation exists, and the caller may read it by name.';
