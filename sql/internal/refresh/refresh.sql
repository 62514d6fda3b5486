CREATE OR REPLACE PROCEDURE scd._refresh(names text[], started timestamptz)
LANGUAGE plpgsql AS $$
DECLARE
  steps scd._step[] := scd._begin_refresh(names, started, pg_catalog.current_schemas(true));
BEGIN
  CALL scd._run_steps(steps, true);
  PERFORM scd._end_refresh(started);
END $$;
COMMENT ON PROCEDURE scd._refresh IS 'Internal: scd.refresh for the command line, which shows its progress and then reads its steps.';
