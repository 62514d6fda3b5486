CREATE OR REPLACE FUNCTION scd._ledger_key(ledger regclass) RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT attname::text FROM pg_attribute WHERE attrelid = ledger AND attnum > 0 AND attnotnull AND attname NOT IN ('_at', '_id', '_kind')
$$;
COMMENT ON FUNCTION scd._ledger_key IS 'Internal: the columns of a ledger that hold the key.';
