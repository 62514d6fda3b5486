DO $$
DECLARE
  plan regprocedure;
BEGIN
  FOR plan IN SELECT to_regprocedure(format('%I.%I(text, jsonb)', schema_name, scd._beside('_scd_', table_name)))
              FROM scd._registry WHERE scd._owns(schema_name, table_name, declared_by)
  LOOP
    CONTINUE WHEN plan IS NULL;
    EXECUTE format('DROP FUNCTION %s', plan);
  END LOOP;
END $$;
