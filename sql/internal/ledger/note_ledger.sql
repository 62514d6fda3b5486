-- A ledger outlives its declaration and can change its name, so the two are told of each other anew.
CREATE OR REPLACE FUNCTION scd._note_ledger(label text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  ledger regclass := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  erased boolean;
BEGIN
  IF ledger IS NULL THEN
    RETURN;
  END IF;
  erased := scd._has_erasures(ledger);
  UPDATE scd._progress SET has_erased = erased WHERE dimension = label AND has_erased <> erased;
  PERFORM scd._execute(format('COMMENT ON COLUMN %s._at IS %L', ledger, r.time_zone))
  FROM pg_attribute WHERE attrelid = ledger AND attname = '_at' AND col_description(ledger, attnum) IS DISTINCT FROM r.time_zone;
END $$;
COMMENT ON FUNCTION scd._note_ledger IS 'Internal: notes whether a ledger has erasures, and writes the time zone on it.';
