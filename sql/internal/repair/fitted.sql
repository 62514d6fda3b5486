CREATE OR REPLACE FUNCTION scd._fitted(value jsonb, type text) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
BEGIN
  EXECUTE pg_catalog.format('SELECT v FROM pg_catalog.jsonb_to_record($1) m (v %s)', type)
  USING pg_catalog.jsonb_build_object('v', value);
  RETURN value;
EXCEPTION WHEN data_exception THEN
  RETURN NULL;
END $$;

COMMENT ON FUNCTION scd._fitted IS 'Internal: a value of a rejected row, or NULL if a type cannot hold it.';
