-- A procedure that commits can have no SET clause, so every name here carries its schema.
CREATE OR REPLACE PROCEDURE scd.merge_all(dimensions text[] DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
  dimension pg_catalog.text;
  commits pg_catalog.bool;
  attempt pg_catalog.int4;
  outcome record;
  first_code pg_catalog.text;
  failures pg_catalog.text[];
BEGIN
  dimensions := coalesce(dimensions, scd._own_dimensions());
  CALL scd._can_commit(commits);
  FOREACH dimension IN ARRAY dimensions LOOP
    dimension := scd._present_name(dimension);
    attempt := scd._begin_attempt(dimension, pg_catalog.current_schemas(true));
    CALL scd._commit(commits);
    PERFORM scd._end_attempt(attempt);
    outcome := scd._try_merge(dimension, commits, pg_catalog.current_schemas(true));
    CALL scd._commit(commits);
    CONTINUE WHEN outcome.code IS NULL;
    IF outcome.code OPERATOR(pg_catalog.=) '57014' THEN
      RAISE query_canceled USING MESSAGE = outcome.message;
    END IF;
    first_code := coalesce(first_code, outcome.code);
    failures := pg_catalog.array_append(failures, pg_catalog.format('%s: %s', dimension, outcome.message));
  END LOOP;
  IF failures IS NOT NULL THEN
    RAISE USING ERRCODE = first_code,
                MESSAGE = pg_catalog.format('%s of %s merges failed', pg_catalog.cardinality(failures), pg_catalog.cardinality(dimensions)),
                DETAIL = pg_catalog.array_to_string(failures, E'\n'),
                HINT = CASE WHEN commits THEN 'The others are committed. scd.run has each error in full.'
                            ELSE 'It ran within your transaction, so nothing of it is kept.' END;
  END IF;
END $$;

COMMENT ON PROCEDURE scd.merge_all IS
  'Merges each dimension in its own transaction, logs failures, and raises at the end. NULL means the caller''s own.';
