CREATE OR REPLACE FUNCTION scd._move(relation regclass, new_schema name, new_name name) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF (SELECT relnamespace FROM pg_class WHERE oid = relation) IS DISTINCT FROM to_regnamespace(quote_ident(new_schema)) THEN
    -- Each name may be taken in the other schema.
    EXECUTE format('ALTER TABLE %s RENAME TO %I', relation, '_scd_moving_' || relation::oid);
    EXECUTE format('ALTER TABLE %s SET SCHEMA %I', relation, new_schema);
  END IF;
  IF (SELECT relname FROM pg_class WHERE oid = relation) <> new_name THEN
    EXECUTE format('ALTER %s %s RENAME TO %I', (SELECT CASE WHEN relkind IN ('i', 'I') THEN 'INDEX' ELSE 'TABLE' END FROM pg_class WHERE oid = relation),
                   relation, new_name);
  END IF;
END $$;
COMMENT ON FUNCTION scd._move IS 'Internal: gives a relation, if there is one, another schema and name.';
