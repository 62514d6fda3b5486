CREATE OR REPLACE FUNCTION scd._catch_up_sequence(target regclass, surrogate text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  counter regclass := scd._sequence_of(target, surrogate);
  highest bigint;
  behind boolean;
BEGIN
  IF NOT EXISTS (SELECT FROM pg_sequence, scd._columns(target) c
                 WHERE seqrelid = counter AND seqincrement > 0 AND c.name = surrogate AND c.base_type ~ '^(smallint|integer|bigint|numeric)')
     OR NOT has_sequence_privilege(counter, 'SELECT, USAGE') THEN
    RETURN;
  END IF;
  EXECUTE format('SELECT max(%I) FROM %s', surrogate, target) INTO highest;
  IF highest >= (SELECT coalesce(pg_sequence_last_value(counter) + 1, seqstart) FROM pg_sequence WHERE seqrelid = counter) THEN
    IF NOT has_sequence_privilege(counter, 'UPDATE') THEN
      PERFORM scd._raise('55000', format('sequence %s is behind the surrogate keys of %s', counter, target), NULL,
                         format('As its owner, run SELECT setval(%L, %s).', counter, highest));
    END IF;
    -- One that was restarted has no last value, and may be further on than its start.
    IF has_sequence_privilege(counter, 'SELECT') THEN
      EXECUTE format('SELECT last_value <= %s FROM %s', highest, counter) INTO behind;
    END IF;
    PERFORM setval(counter, highest) WHERE behind IS NOT FALSE;
  END IF;
END $$;

COMMENT ON FUNCTION scd._catch_up_sequence IS 'Internal: moves a surrogate''s sequence past the values that its table has.';
