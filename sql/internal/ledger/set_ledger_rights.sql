-- The pattern in change is a GRANT or a REVOKE. With a journal, the reader may read the past.
CREATE OR REPLACE FUNCTION scd._set_ledger_rights(change text, reader regrole, ledger regclass, journal regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- What validate reads: keys and times, but no values.
  columns text := (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
                   WHERE attrelid = ledger AND attnum > 0
                     AND (attname IN (SELECT scd._ledger_key(ledger)) OR attname IN ('_at', '_kind', '_ends_at', '_seen_at', '_retracted_by', '_overruled')));
BEGIN
  EXECUTE format(change, 'SELECT (' || columns || ')', ledger, reader);
  IF journal IS NOT NULL THEN
    -- The right to one column adds nothing, and tells this grant from a default privilege.
    EXECUTE format(change, 'SELECT, SELECT (_run)', concat(ledger, ', ', journal), reader);
  END IF;
END $$;
COMMENT ON FUNCTION scd._set_ledger_rights IS 'Internal: gives or takes what a dimension''s reader may read of its ledger and its journal.';
