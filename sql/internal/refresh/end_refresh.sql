CREATE OR REPLACE FUNCTION scd._end_refresh(started timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  outcome record;
BEGIN
  WHILE EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory'
                                       AND classid = hashtext('pgscd refresh')::oid AND objid = hashtext(current_user)::oid) LOOP
    PERFORM pg_advisory_unlock(hashtext('pgscd refresh'), hashtext(current_user));
  END LOOP;
  SELECT count(*) AS steps, count(*) FILTER (WHERE status = 'failed') AS failed, count(*) FILTER (WHERE status = 'skipped') AS skipped,
         (array_agg(error_code ORDER BY error_code <> '57014', step) FILTER (WHERE status = 'failed'))[1] AS code,
         string_agg(format('%s: %s%s', name, CASE status WHEN 'skipped' THEN 'skipped, since ' END, replace(coalesce(whole, error), E'\n', E'\n  ')), E'\n' ORDER BY step)
           FILTER (WHERE error IS NOT NULL) AS detail
  INTO outcome
  FROM scd._step s LEFT JOIN LATERAL (SELECT r.error FROM scd.run r
                                      WHERE s.status = 'failed' AND r.dimension = s.name AND r.status = 'failed' AND r.started_at >= started
                                        AND r.run_by = s.run_by
                                      ORDER BY run_id DESC LIMIT 1) r (whole) ON true
  WHERE refresh_at = started;
  IF outcome.failed > 0 THEN
    PERFORM scd._raise(outcome.code, format('the refresh failed in %s of its %s steps, and skipped %s', outcome.failed, outcome.steps, outcome.skipped),
                       outcome.detail, 'The other steps are committed. Remove the cause, and refresh again.');
  END IF;
END $$;
COMMENT ON FUNCTION scd._end_refresh IS 'Internal: lets the next refresh begin, and raises if a step failed.';
