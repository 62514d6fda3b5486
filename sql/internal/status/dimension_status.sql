CREATE OR REPLACE FUNCTION scd._dimension_status(max_age interval)
RETURNS TABLE (dimension text, type int, owner name, last_success timestamptz, age_seconds bigint, rows_read bigint, inserted bigint, updated bigint,
               deleted bigint, rejected bigint, last_error_at timestamptz, last_error text, failing boolean, recovered boolean,
               unfinished_at timestamptz, rejected_keys text, jobs json, problems text[])
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
  WITH job AS MATERIALIZED (SELECT * FROM scd._jobs())
  SELECT d.dimension, d.type, d.owner, good.started_at, extract(epoch FROM now() - good.started_at)::bigint,
         good.rows_read, good.inserted, good.updated, good.deleted, good.rejected, bad.started_at, bad.error,
         CASE WHEN failures <> '{}' THEN true WHEN seen THEN false END, coalesce(bad.run_id < good.run_id, false), unfinished_at, rejected_keys,
         -- pg_cron shows a role only its own jobs.
         coalesce((SELECT json_agg(job) FROM job WHERE dimension = d.dimension),
                  CASE WHEN scd._sees_cron() AND (d.owner = current_user OR NOT row_security_active(scd._relation('cron', 'job'))) THEN '[]'::json END),
         CASE WHEN NOT seen AND failures = '{}' THEN '{cannot be seen by this role. Its owner can call scd.grant_read.}'
              WHEN max_age IS NOT NULL AND good.run_id IS NULL THEN failures || 'has never been merged.'::text
              WHEN now() - good.started_at >= max_age THEN failures || format('has had no successful merge for %s.', scd._age(good.started_at))
              ELSE failures END
  FROM scd.dimension d JOIN scd._registry r USING (dimension) CROSS JOIN scd._sees_runs(d.dimension) seen
  LEFT JOIN LATERAL (SELECT * FROM scd.run x WHERE x.dimension = d.dimension AND status = 'succeeded' AND coalesce(operation, 'merge') = 'merge'
                     ORDER BY run_id DESC LIMIT 1) good ON true
  LEFT JOIN LATERAL (SELECT * FROM scd.run x WHERE x.dimension = d.dimension AND status = 'failed' ORDER BY run_id DESC LIMIT 1) bad ON true
  CROSS JOIN LATERAL (
    SELECT (SELECT max(started_at) FROM scd._unfinished u WHERE u.dimension = d.dimension AND (u.started_at <= good.started_at) IS NOT TRUE),
           CASE WHEN good.rejected > 0 THEN scd._rejected_keys(d.dimension, good.run_id) END) loose (unfinished_at, rejected_keys)
  CROSS JOIN LATERAL (SELECT array_remove(ARRAY[
      scd._loss(r),
      CASE WHEN seen AND (SELECT host FROM scd.installation) = 'portable'
           THEN 'lacks new columns of its source: ' || nullif(array_to_string(scd._new_columns(r), ', '), '') || '. Run "scd apply" as its owner.' END,
      'is failing. Its last merge began at ' || (to_json(unfinished_at) #>> '{}') || ' and did not finish: its session was ended.',
      CASE WHEN seen AND bad.run_id > coalesce(good.run_id, 0) THEN format(E'is failing. It last failed at %s:\n%s', to_json(bad.started_at) #>> '{}', bad.error) END,
      CASE WHEN good.rejected > 0
           THEN format('is failing. Rows that its last merge rejected: %s. They are in scd.reject.%s', good.rejected, E'\n' || rejected_keys) END,
      (SELECT scd._step_problem(s) FROM scd._last_step(d.dimension, scd._relation(r.schema_name, r.table_name)) s
       WHERE (s.refresh_at < good.started_at) IS NOT TRUE AND unfinished_at IS NULL)]
    || ARRAY(SELECT 'is failing. Its pg_cron job ' || problem FROM job WHERE dimension = d.dimension), NULL)) f (failures)
  ORDER BY 1
$$;
COMMENT ON FUNCTION scd._dimension_status IS 'Internal: how each dimension is doing.';
