-- Citus can neither change the shard count of a table with an identity column, nor make it local again.
CREATE OR REPLACE FUNCTION scd._identity_to_sequence(target regclass, column_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  counter text := pg_get_serial_sequence(target::text, column_name);
  reached bigint := pg_sequence_last_value(counter::regclass);
BEGIN
  EXECUTE format('ALTER TABLE %s ALTER %I DROP IDENTITY', target, column_name);
  EXECUTE format('CREATE SEQUENCE %s', counter);
  EXECUTE format('ALTER SEQUENCE %s OWNER TO %s', counter, (SELECT relowner::regrole FROM pg_class WHERE oid = target));
  EXECUTE format('ALTER SEQUENCE %s OWNED BY %s.%I', counter, target, column_name);
  EXECUTE format('ALTER TABLE %s ALTER %I SET DEFAULT nextval(%L)', target, column_name, counter);
  PERFORM setval(counter, reached);
END $$;

COMMENT ON FUNCTION scd._identity_to_sequence IS 'Internal: gives an identity column a plain sequence that goes on where it was.';
