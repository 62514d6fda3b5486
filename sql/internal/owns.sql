CREATE OR REPLACE FUNCTION scd._owns(schema_name name, table_name name, declared_by name) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN pg_has_role(coalesce(scd._owner(schema_name, table_name),
                              to_regrole(quote_ident(declared_by)),
                              (SELECT relowner FROM pg_class WHERE oid = 'scd.installation'::regclass)), 'USAGE');
END $$;

COMMENT ON FUNCTION scd._owns IS
  'Internal: whether the caller owns a dimension. Once its table is gone, it belongs to who declared it.';
