CREATE OR REPLACE PROCEDURE scd.refresh(names text[] DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
  started pg_catalog.timestamptz := pg_catalog.clock_timestamp();
  steps scd._step[];
BEGIN
  -- Inside a transaction block this fails, and should do so before any work.
  COMMIT;
  BEGIN
    steps := scd._begin_refresh(names, started, pg_catalog.current_schemas(true));
  EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
  END;
  CALL scd._run_steps(steps, false);
  BEGIN
    PERFORM scd._end_refresh(started);
  EXCEPTION WHEN OTHERS OR query_canceled THEN ${pgscd.raise_again}
  END;
END $$;
COMMENT ON PROCEDURE scd.refresh IS 'Merges dimensions in order, then keys the facts that are linked to them. NULL means all that the role owns.';
