CREATE OR REPLACE FUNCTION scd._owns(schema_name name, table_name name, declared_by name) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  installer oid := (SELECT relowner FROM pg_class WHERE oid = 'scd.installation'::regclass);
  former name := (SELECT table_owner FROM scd._stranger s
                  WHERE s.schema_name = _owns.schema_name AND s.table_name = _owns.table_name);
BEGIN
  RETURN pg_has_role(coalesce(CASE WHEN former IS NULL THEN scd._owner(schema_name, table_name) END,
                              to_regrole(quote_ident(coalesce(former, declared_by))), installer), 'USAGE');
END $$;

COMMENT ON FUNCTION scd._owns IS
  'Internal: whether the caller owns a dimension. Once its table is gone, it belongs to who declared it.';
