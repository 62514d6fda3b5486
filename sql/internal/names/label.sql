CREATE OR REPLACE FUNCTION scd._label(schema_name name, table_name name) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN coalesce((SELECT dimension FROM scd._registry r
                   WHERE r.schema_name = _label.schema_name AND r.table_name = _label.table_name),
                  scd._display(schema_name, table_name));
END $$;

COMMENT ON FUNCTION scd._label IS 'Internal: the name that a table has as a dimension, or would have.';
