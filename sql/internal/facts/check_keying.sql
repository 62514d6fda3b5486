CREATE OR REPLACE FUNCTION scd._check_keying(link scd._all_links, fact regclass, r scd._registry) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT r.settled -> 'service' ? 'surrogate' THEN
    PERFORM scd._raise('22023', format('dimension %s has no surrogate key', r.dimension), 'Facts have nothing to point at.',
                       'Add a column for one, and name it in columns => ''{"surrogate": ...}''.');
  ELSIF cardinality(link.key) <> cardinality(r.key) THEN
    PERFORM scd._raise('22023', format('key does not match the key of dimension %s', r.dimension), NULL,
                       format('Name the fact''s columns for (%s), in that order.', array_to_string(r.key, ', ')));
  END IF;
  PERFORM scd._fact_time(r, fact, link.occurred_at, 'f._time');
END $$;
COMMENT ON FUNCTION scd._check_keying IS 'Internal: refuses a key or a time by which a dimension cannot be looked up.';
