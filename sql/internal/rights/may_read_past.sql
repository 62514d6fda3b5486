CREATE OR REPLACE FUNCTION scd._may_read_past(r scd._registry) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT has_table_privilege(scd._relation(r.schema_name, scd._beside('_scd_', r.table_name)), 'SELECT')
     OR NOT (SELECT may_read FROM scd._access WHERE dimension = r.dimension) THEN
    PERFORM scd._raise('42501', format('permission denied for dimension %s', r.dimension), NULL,
                       format('Its owner can run SELECT scd.grant_read(%L, %L, past => true).', r.dimension, current_user));
  END IF;
END $$;

COMMENT ON FUNCTION scd._may_read_past IS 'Internal: refuses unless the caller may read what a dimension no longer shows.';
