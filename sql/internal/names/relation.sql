-- Unlike to_regclass, this needs no right on the schema.
CREATE OR REPLACE FUNCTION scd._relation(schema_name name, table_name name) RETURNS regclass
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (SELECT oid FROM pg_class
          WHERE relname = table_name
            AND relnamespace = CASE WHEN schema_name = 'pg_temp' THEN pg_my_temp_schema()
                                    ELSE (SELECT oid FROM pg_namespace WHERE nspname = schema_name) END);
END $$;

COMMENT ON FUNCTION scd._relation IS 'Internal: a relation by schema and name, or NULL.';
