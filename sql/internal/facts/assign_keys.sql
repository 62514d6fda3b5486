CREATE OR REPLACE FUNCTION scd._assign_keys(given text, given_fact text, key text[], occurred_at text,
                                            surrogate text, infer boolean, path name[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := scd._lookup(given, path);
  fact regclass := scd._fact_table(given_fact, path);
  arguments jsonb := jsonb_build_object('fact', fact::text, 'infer', infer IS TRUE, 'only_infer', false,
                                        'started_at', clock_timestamp());
  
BEGIN
  IF cardinality(key) IS DISTINCT FROM cardinality(r.key) THEN
    PERFORM scd._raise('22023', format('key does not match the key of dimension %s', r.dimension), NULL,
                       format('Name the fact''s columns for (%s), in that order.', array_to_string(r.key, ', ')));
  END IF;

  arguments := arguments || jsonb_build_object('occurred_at', scd._fact_time(r, fact, occurred_at), 'surrogate', (scd._fact_column(fact, surrogate)).quoted)
    || (SELECT jsonb_object_agg('key_' || position, 'f.' || c.quoted)
        FROM unnest(key) WITH ORDINALITY k (part, position), scd._fact_column(fact, part) c);
  BEGIN
    RETURN (SELECT result -> 'written' FROM scd._perform(r, 'assign_keys', arguments, path) result);
  EXCEPTION WHEN undefined_function OR datatype_mismatch THEN
    PERFORM scd._raise('42804', format('the columns of fact table %s do not match dimension %s', fact, r.dimension),
                       SQLERRM, 'Its key and surrogate columns need types like those of the dimension.');
  END;
END $$;

COMMENT ON FUNCTION scd._assign_keys IS 'Internal: checks and quotes the names given to scd.assign_keys, then runs it.';
