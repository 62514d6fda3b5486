CREATE OR REPLACE FUNCTION scd.assign_keys(dimension text, fact text, key text[], occurred_at text, surrogate text,
                                           infer boolean DEFAULT false) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  RETURN scd._assign_keys(dimension, fact, key, occurred_at, surrogate, infer, pg_catalog.current_schemas(true));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.assign_keys IS
  'Points each fact at the version that covers its time. Writes only facts that are wrong, and returns their number.';
