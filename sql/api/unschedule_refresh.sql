CREATE OR REPLACE FUNCTION scd.unschedule_refresh() RETURNS void
LANGUAGE sql AS $$ SELECT scd._schedule_refresh(NULL, NULL, '{}') $$;
COMMENT ON FUNCTION scd.unschedule_refresh IS 'Removes the job that scd.schedule_refresh made for the calling role, if there is one.';
