CREATE OR REPLACE FUNCTION scd._owner(schema_name name, table_name name) RETURNS oid
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  relation oid := scd._relation(schema_name, table_name);
BEGIN
  RETURN (SELECT relowner FROM pg_class WHERE oid = relation);
END $$;

COMMENT ON FUNCTION scd._owner IS 'Internal: the owner of a relation, or NULL if there is none of that name.';
