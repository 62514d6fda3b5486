CREATE OR REPLACE FUNCTION scd._marker(value jsonb, type text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  category "char" := (SELECT typcategory FROM pg_type WHERE oid = type::regtype);
  marker text;
BEGIN
  IF type IN ('json', 'jsonb') THEN
    RETURN value;
  ELSIF category = 'A' AND value = '"__debezium_unavailable_value"' THEN
    -- Debezium spells it as one element, as its bytes, or as the UUID of its name.
    RETURN CASE WHEN type ~ '^(integer|bigint)' THEN ARRAY(SELECT ascii(letter) FROM string_to_table(value #>> '{}', NULL) letter)::text
                WHEN type = 'uuid[]' THEN '{b68a35a7-17ad-35b3-af2a-ae46edb4545a}'
                WHEN scd._marker(value, left(type, -2)) IS NOT NULL THEN ARRAY[value #>> '{}']::text END;
  ELSIF (jsonb_typeof(value) = 'number') <> (category = 'N') OR (jsonb_typeof(value) = 'boolean') <> (category = 'B') THEN
    RETURN NULL;
  END IF;
  -- Unlike a cast, this refuses a value that is too long.
  EXECUTE format('SELECT v::text FROM jsonb_to_record($1) m (v %s)', type) INTO marker USING jsonb_build_object('v', value);
  RETURN CASE WHEN category <> 'N' THEN marker WHEN marker::numeric = value::numeric THEN marker END;
-- An extension's type, such as hstore, may refuse a value with any code.
EXCEPTION WHEN data_exception OR syntax_error OR internal_error THEN
  RETURN NULL;
END $$;

COMMENT ON FUNCTION scd._marker IS 'Internal: a value of the option unchanged as a column''s text, or NULL if the column cannot hold it.';
