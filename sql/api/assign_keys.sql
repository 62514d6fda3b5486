CREATE OR REPLACE FUNCTION scd.assign_keys(dimension text, fact text, key text[], occurred_at text, surrogate text,
                                           infer boolean DEFAULT false, early_facts text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  RETURN scd._assign_keys(pg_catalog.to_jsonb(given.*), pg_catalog.current_schemas(true))
  FROM (SELECT fact, dimension, key, occurred_at, surrogate, infer, early_facts) given;
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.assign_keys IS
  'Points each fact at the version that covers its time. Writes only facts that are wrong, and returns their number.';
