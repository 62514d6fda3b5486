CREATE OR REPLACE FUNCTION scd._set_job(job text, former_jobs text[], cron_schedule text, command text, subject text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  removed text[] := former_jobs || CASE WHEN cron_schedule IS NULL THEN ARRAY[job] END;
  elsewhere text := concat_ws(' ',
    CASE WHEN removed <> '{}' THEN format('SELECT cron.unschedule(jobid) FROM cron.job WHERE jobname = ANY (%L);', removed) END,
    CASE WHEN cron_schedule IS NOT NULL THEN
      format('SELECT cron.schedule_in_database(%L, %L, %L, %L);', job, cron_schedule, command, current_database()) END);
  home text := scd._cron_database();
  -- pg_cron before 1.5 has no such setting, and later ones hide it from most roles.
  zone text := coalesce((SELECT setting FROM pg_settings WHERE name = 'cron.timezone'),
                        'GMT, unless cron.timezone names another zone');
  reading text := CASE WHEN cron_schedule IS NOT NULL THEN format('pg_cron reads schedules in %s.', zone) END;
BEGIN
  IF cron_schedule IS NOT NULL AND NOT (SELECT rolcanlogin FROM pg_roles WHERE rolname = current_user) THEN
    PERFORM scd._raise('55000', format('role %I cannot log in, so its job would never start', current_user),
                       'pg_cron connects as the role that scheduled the job.',
                       'Schedule as a role that can log in. For one dimension, scd.grant_merge gives it the right.');
  END IF;
  IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron') THEN
    IF home IS NULL THEN
      PERFORM scd._raise('55000', 'pg_cron is not loaded in this server', NULL,
        format('Install the pg_cron package, add pg_cron to shared_preload_libraries, set cron.database_name = %L, '
               'restart, and run: CREATE EXTENSION pg_cron;', current_database()));
    ELSIF home = current_database() THEN
      PERFORM scd._raise('55000', 'pg_cron is not installed in this database', NULL,
                         'As the server''s administrator, run: CREATE EXTENSION pg_cron;');
    END IF;
    -- Only a true superuser may name the job's role, and a managed service has none. So that role schedules its own job.
    PERFORM scd._raise('55000', format('pg_cron lives in database %I', home),
                       concat_ws(' ', reading, format('If role %1$I may not use it yet, the server''s administrator must first run there: '
                         'CREATE EXTENSION IF NOT EXISTS pg_cron; GRANT USAGE ON SCHEMA cron TO %1$I; '
                         'GRANT EXECUTE ON FUNCTION cron.schedule_in_database TO %1$I;', current_user)),
                       format('In database %I, as role %I, run: %s', home, current_user, elsewhere));
  ELSIF NOT has_schema_privilege('cron', 'USAGE') THEN
    PERFORM scd._raise('42501', 'permission denied for pg_cron', NULL,
                       format('As the server''s administrator, run: GRANT USAGE ON SCHEMA cron TO %I;', current_user));
  END IF;

  PERFORM cron.unschedule(j.jobid) FROM cron.job j WHERE j.jobname = ANY (removed);
  IF cron_schedule IS NOT NULL THEN
    PERFORM cron.schedule(job, cron_schedule, command);
    PERFORM scd._raise('00000', format('%s is scheduled at %L', subject, cron_schedule), reading,
                       'Neither the server''s TimeZone nor the dimension''s time_zone moves it.');
  END IF;
END $$;

COMMENT ON FUNCTION scd._set_job IS 'Internal: sets a pg_cron job, or with a NULL schedule removes it.';
