CREATE OR REPLACE FUNCTION scd._has_erasures(ledger regclass, OUT erased boolean)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  EXECUTE format('SELECT EXISTS (SELECT 1 FROM %s WHERE _kind = ''erased'' LIMIT 1)', ledger) INTO erased;
END $$;
COMMENT ON FUNCTION scd._has_erasures IS 'Internal: whether a ledger marks a key as erased.';
