CREATE OR REPLACE FUNCTION scd._fact_table(given text, path name[]) RETURNS regclass
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  fact regclass := (SELECT scd._relation(schema_name, table_name) FROM scd._resolve('fact', given, path));
BEGIN
  IF fact IS NULL THEN
    PERFORM scd._raise('42P01', format('fact table %s does not exist', given), NULL, 'Name its schema, or put that on the search_path.');
  END IF;
  RETURN fact;
END $$;
COMMENT ON FUNCTION scd._fact_table IS 'Internal: a fact table by its name, or a refusal.';
