CREATE OR REPLACE FUNCTION scd._lock(wanted text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF current_setting('transaction_read_only')::boolean THEN
    PERFORM scd._raise('25006', format('cannot write dimension %s in a read-only transaction', wanted), NULL,
                       'Turn off the read-only setting of this connection, or let scd.schedule run the merge.');
  END IF;
  IF EXISTS (SELECT FROM scd._access WHERE dimension = wanted AND NOT (may_merge OR owns)) THEN
    PERFORM scd._raise('42501', format('permission denied for dimension %s', wanted), NULL,
                       format('Its owner can run SELECT scd.grant_merge(%L, %L).', wanted, current_user));
  END IF;
  UPDATE scd._progress SET filled = filled WHERE dimension = wanted;
END $$;

COMMENT ON FUNCTION scd._lock IS 'Internal: waits for the other writers of a dimension, and keeps them out until commit.';
