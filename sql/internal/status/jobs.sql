CREATE OR REPLACE FUNCTION scd._jobs() RETURNS TABLE (dimension text, schedule text, role text, active boolean, problem text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_column
BEGIN
  IF NOT scd._sees_cron() THEN
    RETURN;
  END IF;
  RETURN QUERY
  WITH latest AS (SELECT DISTINCT ON (jobid) * FROM cron.job_run_details WHERE status IN ('succeeded', 'failed') ORDER BY jobid, runid DESC)
  SELECT d.dimension, j.schedule, j.username, j.active,
         CASE WHEN NOT j.active THEN 'is switched off'
              WHEN rolcanlogin IS NOT TRUE THEN format('cannot start, since role %I cannot log in', j.username)
              WHEN NOT has_database_privilege(login.oid, current_database(), 'CONNECT')
                THEN format('cannot start, since role %I may not connect to this database', j.username)
              WHEN NOT pg_is_in_recovery() AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'pg_cron scheduler')
                THEN 'cannot start, since the scheduler is not running'
              -- A job that got further has logged its own failure, which a later success makes good.
              WHEN latest.status = 'failed'
                   AND NOT EXISTS (SELECT FROM scd.run WHERE run.dimension = d.dimension AND started_at BETWEEN latest.start_time AND latest.end_time)
                   AND NOT EXISTS (SELECT FROM scd.refresh_step WHERE (name, run_by) = (d.dimension, j.username) AND refresh_at BETWEEN latest.start_time AND latest.end_time)
                THEN concat('failed before its merge began: ', btrim(latest.return_message, E'\n')) END
  FROM cron.job j
  CROSS JOIN regexp_match(j.command, '^\s*CALL\s+scd\.(?:merge_all|refresh)\(\s*(?:(ARRAY\[)?''(.*)''\]?)?\s*\)', 'i') called
  JOIN (scd.dimension d JOIN scd._registry r USING (dimension))
    ON CASE WHEN called[2] IS NULL THEN j.username = d.owner
            WHEN called[1] IS NOT NULL THEN scd._present_name(replace(called[2], '''''', '''')) = format('%I.%I', schema_name, table_name)
            ELSE format('%I.%I', schema_name, table_name) IN (
              SELECT scd._present_name(regexp_replace(btrim(name[1], '"'), '\\(.)', '\1', 'g')) FROM regexp_matches(called[2], '"(?:[^"\\]|\\.)*"|[^{},]+', 'g') name) END
  LEFT JOIN pg_roles login ON rolname = j.username
  LEFT JOIN latest USING (jobid)
  WHERE j.database = current_database() AND called IS NOT NULL
  ORDER BY 1, jobid;
END $$;
COMMENT ON FUNCTION scd._jobs IS 'Internal: the pg_cron jobs that merge each dimension, as far as the role may see them, and what keeps each from it.';
