CREATE OR REPLACE FUNCTION scd._schedule_refresh(cron_schedule text, names text[], path name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- The job has another search_path.
  qualified text[] := (SELECT array_agg(format('%I.%I', schema_name, table_name)) FROM unnest(names) name, scd._resolve('name', name, path));
BEGIN
  PERFORM FROM scd._plan_refresh(names, path) WHERE cron_schedule IS NOT NULL;
  PERFORM scd._set_job(scd._beside('scd-refresh:', current_database() || ':' || current_user), '{}', cron_schedule,
                       CASE WHEN names IS NULL THEN 'CALL scd.refresh()' ELSE format('CALL scd.refresh(%L)', coalesce(qualified, '{}')) END, 'the refresh');
END $$;
COMMENT ON FUNCTION scd._schedule_refresh IS 'Internal: sets the role''s pg_cron job for scd.refresh, or with a NULL schedule removes it.';
