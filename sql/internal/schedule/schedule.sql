CREATE OR REPLACE FUNCTION scd._schedule(r scd._registry, cron_schedule text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM scd._lock(r.dimension) WHERE cron_schedule IS NOT NULL;
  PERFORM scd._set_job(scd._job_name(r.dimension),
                       ARRAY(SELECT scd._job_name(name) FROM scd._progress, unnest(former_names) name
                             WHERE dimension = r.dimension AND name NOT IN (SELECT dimension FROM scd._registry WHERE declared)),
                       cron_schedule, scd._job_command(r.dimension), 'dimension ' || r.dimension);
END $$;
COMMENT ON FUNCTION scd._schedule IS 'Internal: sets a dimension''s pg_cron job, or with a NULL schedule removes it.';
