CREATE OR REPLACE FUNCTION scd.schedule_refresh(schedule text, names text[] DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._schedule_refresh(coalesce(schedule, ''), names, pg_catalog.current_schemas(true));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;
COMMENT ON FUNCTION scd.schedule_refresh IS 'Has pg_cron call scd.refresh, as the calling role. A role has one such job.';
