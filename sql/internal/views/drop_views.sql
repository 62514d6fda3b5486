CREATE OR REPLACE FUNCTION scd._drop_views(schema_name name, table_name name, only_if_unused boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  object record;
  dependents text;
BEGIN
  FOR object IN SELECT * FROM scd._views(schema_name, table_name) WHERE ours LOOP
    EXECUTE format('DROP %s %s', object.kind, object.name);
  END LOOP;
EXCEPTION WHEN dependent_objects_still_exist THEN
  GET STACKED DIAGNOSTICS dependents = PG_EXCEPTION_DETAIL;
  PERFORM scd._raise('2BP01', format('this change replaces or drops the views of dimension %s, and other objects depend on them', scd._display(schema_name, table_name)),
                     dependents, 'Drop those objects, repeat this step, and create them again.')
  WHERE NOT only_if_unused;
END $$;
COMMENT ON FUNCTION scd._drop_views IS 'Internal: drops the views that pgscd made for a dimension, unless something is built on them.';
