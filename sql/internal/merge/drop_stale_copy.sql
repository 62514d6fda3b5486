-- A transaction's merges share their copy of a source, and fill it by position.
CREATE OR REPLACE FUNCTION scd._drop_stale_copy(copy text, source regclass) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._execute('DROP TABLE ' || stale) FROM to_regclass(copy) stale
  WHERE stale IS NOT NULL
    AND ARRAY(SELECT (name, declared_type, collated_as) FROM scd._columns(stale)) <> ARRAY(SELECT (name, declared_type, collated_as) FROM scd._columns(source))
$$;
COMMENT ON FUNCTION scd._drop_stale_copy IS 'Internal: drops the copy of a source whose columns have changed or moved since.';
