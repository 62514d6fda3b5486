CREATE OR REPLACE PROCEDURE scd.refresh(names text[] DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
  started pg_catalog.timestamptz := pg_catalog.clock_timestamp();
  outcome pg_catalog.jsonb;
BEGIN
  CALL scd._run_refresh(names, started, false, outcome);
  BEGIN
    PERFORM scd._end_refresh(names, started, outcome, pg_catalog.current_schemas(true));
  EXCEPTION WHEN OTHERS OR query_canceled THEN ${pgscd.raise_again}
  END;
END $$;
COMMENT ON PROCEDURE scd.refresh IS 'Merges dimensions in order, then keys the facts that are linked to them. NULL means all that the role owns.';
