CREATE OR REPLACE FUNCTION scd._claim(label text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- A first declaration has no row to lock.
  PERFORM pg_advisory_xact_lock(hashtext('pgscd'), hashtext(label));
  PERFORM scd._owned(r) FROM scd._registry r WHERE dimension = label;
  IF EXISTS (SELECT FROM scd._stranger JOIN scd._registry USING (schema_name, table_name) WHERE dimension = label) THEN
    DELETE FROM scd.reject WHERE dimension = label;
    DELETE FROM scd.run WHERE dimension = label;
  END IF;
  PERFORM scd._lock(label);
END $$;

COMMENT ON FUNCTION scd._claim IS 'Internal: refuses unless the caller may declare a dimension, and waits for its writers.';
