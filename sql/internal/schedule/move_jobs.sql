-- A job that this role cannot see or write, as in another database, finds the dimension by its former name.
CREATE OR REPLACE FUNCTION scd._move_jobs(former scd._registry, r scd._registry) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  job record;
BEGIN
  IF to_regnamespace('cron') IS NULL OR NOT has_schema_privilege('cron', 'USAGE') THEN
    RETURN;
  END IF;
  FOR job IN SELECT * FROM cron.job WHERE jobname = scd._job_name(former.dimension) LOOP
    IF current_setting('is_superuser')::boolean THEN
      PERFORM cron.unschedule(job.jobid),
              cron.schedule_in_database(scd._job_name(r.dimension), job.schedule, scd._job_command(r.dimension), job.database, job.username, job.active);
    ELSIF job.username = current_user AND job.active THEN
      PERFORM cron.unschedule(job.jobid), cron.schedule(scd._job_name(r.dimension), job.schedule, scd._job_command(r.dimension));
    END IF;
  END LOOP;
END $$;
COMMENT ON FUNCTION scd._move_jobs IS 'Internal: points the pg_cron jobs of a renamed dimension at its new name.';
