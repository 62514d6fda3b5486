CREATE OR REPLACE FUNCTION scd._given_key(r scd._registry, given jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  key jsonb;
BEGIN
  IF jsonb_typeof(given) = 'object' THEN
    key := (SELECT jsonb_strip_nulls(jsonb_object_agg(scd._carried_column(r, e.key), value)) FROM jsonb_each(given) e);
  END IF;
  IF (key ?& scd._key_columns(r) AND key - scd._key_columns(r) = '{}') IS NOT TRUE THEN
    PERFORM scd._raise('22023', format('key is not a key of dimension %s', r.dimension), NULL,
                       format('Give a JSON object with a value for each of: %s.', array_to_string(scd._key_columns(r), ', ')));
  END IF;
  PERFORM scd._check_types(r, key);
  RETURN key;
END $$;
COMMENT ON FUNCTION scd._given_key IS 'Internal: a key as JSON, with its columns named as the dimension names them, or a refusal.';
