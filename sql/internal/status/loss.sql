CREATE OR REPLACE FUNCTION scd._loss(r scd._registry) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('has lost its table, which was %s. Restore it from a backup. Without one, the surrogate keys are gone, and the ledger %s has what was '
                'observed, except for keys that never changed. To start anew, drop what has its name, and run: SELECT scd.undefine(%L, purge => true);',
                CASE WHEN target IS NULL THEN 'dropped' ELSE 'replaced by another' END, ledger, r.dimension)
  FROM scd._relation(r.schema_name, r.table_name) target, scd._relation(r.schema_name, scd._beside('_scd_', r.table_name)) ledger
  WHERE ledger IS NOT NULL AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = target AND NOT attisdropped AND attname IN (SELECT value FROM jsonb_each_text(r.settled -> 'service')))
    AND (target IS NULL OR r.settled -> 'service' <> '{}')
$$;

COMMENT ON FUNCTION scd._loss IS 'Internal: what has become of a dimension whose ledger has outlived its table, or NULL.';
