CREATE OR REPLACE FUNCTION scd._renamed(name text, old_name text, new_name text, r scd._registry) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE WHEN name = old_name
                OR lower(name) = lower(old_name)
                   AND NOT r.settled -> 'carried' @> jsonb_build_array(jsonb_build_object('source', name))
              THEN new_name ELSE name END
$$;

COMMENT ON FUNCTION scd._renamed IS 'Internal: a name in an option, after a column was renamed.';
