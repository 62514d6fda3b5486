CREATE OR REPLACE FUNCTION scd._assign_keys(given text, given_fact text, key text[], occurred_at text,
                                            surrogate text, infer boolean, path name[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := scd._lookup(given, path);
  fact regclass := (SELECT scd._relation(schema_name, table_name) FROM scd._resolve('fact', given_fact, path));
  arguments jsonb := jsonb_build_object('fact', fact::text, 'infer', infer IS TRUE, 'occurred_at', 'NULL',
                                        'started_at', clock_timestamp());
  occurred record;
BEGIN
  IF fact IS NULL THEN
    PERFORM scd._raise('42P01', format('fact table %s does not exist', given_fact), NULL,
                       'Name its schema, or put that on the search_path.');
  ELSIF cardinality(key) IS DISTINCT FROM cardinality(r.key) THEN
    PERFORM scd._raise('22023', format('key does not match the key of dimension %s', r.dimension), NULL,
                       format('Name the fact''s columns for (%s), in that order.', array_to_string(r.key, ', ')));
  END IF;

  IF r.type = 2 THEN
    occurred := scd._fact_column(fact, occurred_at);
    IF occurred.type !~ '^(date|timestamp.* zone)$' THEN
      PERFORM scd._raise('42804', format('column %s of fact table %s is of type %s', occurred.quoted, fact,
                                         occurred.type), NULL, 'occurred_at must be a date or a timestamp.');
    END IF;
    arguments := arguments || jsonb_build_object('occurred_at', 'f.' || occurred.quoted);
  END IF;
  arguments := arguments
    || jsonb_build_object('surrogate', (scd._fact_column(fact, surrogate)).quoted)
    || (SELECT jsonb_object_agg('key_' || position, 'f.' || c.quoted)
        FROM unnest(key) WITH ORDINALITY k (name, position), scd._fact_column(fact, name) c);
  BEGIN
    RETURN (SELECT result -> 'written' FROM scd._perform(r, 'assign_keys', arguments, path) result);
  EXCEPTION WHEN undefined_function OR datatype_mismatch THEN
    PERFORM scd._raise('42804', format('the columns of fact table %s do not match dimension %s', fact, r.dimension),
                       SQLERRM, 'Its key and surrogate columns need types like those of the dimension.');
  END;
END $$;

COMMENT ON FUNCTION scd._assign_keys IS 'Internal: checks and quotes the names given to scd.assign_keys, then runs it.';
