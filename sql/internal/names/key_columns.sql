CREATE OR REPLACE FUNCTION scd._key_columns(r scd._registry) RETURNS text[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT ARRAY(SELECT c ->> 'name' FROM jsonb_array_elements(r.settled -> 'carried') c WHERE lower(c ->> 'role') = 'key')
$$;
COMMENT ON FUNCTION scd._key_columns IS 'Internal: the columns of a dimension''s key, as its table names them.';
