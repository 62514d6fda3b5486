CREATE OR REPLACE PROCEDURE scd._refresh(names text[], started timestamptz)
LANGUAGE plpgsql AS $$
DECLARE
  outcome pg_catalog.jsonb;
BEGIN
  CALL scd._run_refresh(names, started, true, outcome);
  PERFORM scd._end_refresh(names, started, outcome, pg_catalog.current_schemas(true));
END $$;
COMMENT ON PROCEDURE scd._refresh IS 'Internal: scd.refresh for the command line, which shows its progress and then reads its steps.';
