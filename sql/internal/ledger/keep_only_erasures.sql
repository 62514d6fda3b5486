CREATE OR REPLACE FUNCTION scd._keep_only_erasures(ledger regclass) RETURNS bigint
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._execute(format('DELETE FROM %s WHERE _kind <> ''erased''', ledger))
$$;
COMMENT ON FUNCTION scd._keep_only_erasures IS 'Internal: makes a ledger forget all but its erasures.';
