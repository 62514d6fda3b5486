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
         string_agg(format('%s: %s%s', name, CASE status WHEN 'skipped' THEN 'skipped, since ' END, split_part(error, E'\n', 1)), E'\n' ORDER BY step)
           FILTER (WHERE error IS NOT NULL) AS detail
  INTO outcome FROM scd._step WHERE refresh_at = started;
  IF outcome.failed > 0 THEN
    PERFORM scd._raise(outcome.code, format('%s of %s steps of the refresh failed, and %s were skipped', outcome.failed, outcome.steps, outcome.skipped),
                       outcome.detail, 'The others are committed. scd.run and scd.refresh_step have each error in full.');
  END IF;
END $$;
COMMENT ON FUNCTION scd._end_refresh IS 'Internal: lets the next refresh begin, and raises if a step failed.';
