-- Erasures last as long as the table does. A ledger that holds nothing else bears a constraint that says so.
CREATE OR REPLACE FUNCTION scd._purge(schema_name name, table_name name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  ledger regclass := scd._relation(schema_name, scd._beside('_scd_', table_name));
  erased boolean := false;
BEGIN
  -- Citus drops a function only in a transaction that has used one connection to each worker.
  PERFORM set_config('citus.multi_shard_modify_mode', 'sequential', true)
  WHERE scd._relation(schema_name, scd._beside('_scdrun_', table_name)) IS NOT NULL;
  IF scd._owner(schema_name, table_name) = (SELECT relowner FROM pg_class WHERE oid = ledger) THEN
    erased := scd._has_erasures(ledger);
  END IF;
  IF erased THEN
    PERFORM scd._keep_only_erasures(ledger);
    EXECUTE format('ALTER TABLE %s DROP CONSTRAINT IF EXISTS _scd_purged', ledger);
    EXECUTE format('ALTER TABLE %s ADD CONSTRAINT _scd_purged CHECK (true)', ledger);
  END IF;
  PERFORM scd._drop_beside(schema_name, table_name, keeps_ledger => erased);
END $$;
COMMENT ON FUNCTION scd._purge IS 'Internal: drops what is kept beside a dimension, but for the erasures of a table that stays.';
