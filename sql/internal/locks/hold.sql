CREATE OR REPLACE FUNCTION scd._hold(schema_name name, table_name name, for_writing boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  named text := format('%I.%I', schema_name, table_name);
  kind "char" := (SELECT relkind FROM pg_class WHERE oid = scd._relation(schema_name, table_name));
BEGIN
  IF kind IN ('m', 'f') THEN
    -- LOCK refuses these.
    EXECUTE 'SELECT FROM ' || named || ' LIMIT 0';
  ELSIF kind IN ('r', 'p', 'v') THEN
    EXECUTE format('LOCK TABLE %s IN %s MODE', named, CASE WHEN for_writing THEN 'ROW EXCLUSIVE' ELSE 'ACCESS SHARE' END);
  END IF;
  IF kind = 'v' THEN
    -- LOCK passes over the materialized views and foreign tables beneath a view. This takes them, and runs nothing.
    EXECUTE format('PREPARE %1$I AS SELECT FROM %2$s; DEALLOCATE %1$I', gen_random_uuid(), named);
  END IF;
END $$;

COMMENT ON FUNCTION scd._hold IS 'Internal: keeps a relation, if there is one, from changing its shape until commit.';
