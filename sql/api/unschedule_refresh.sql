CREATE OR REPLACE FUNCTION scd.unschedule_refresh() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._schedule_refresh(NULL, NULL, '{}');
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;
COMMENT ON FUNCTION scd.unschedule_refresh IS 'Removes the job that scd.schedule_refresh made for the calling role, if there is one.';
