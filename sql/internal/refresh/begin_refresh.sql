CREATE OR REPLACE FUNCTION scd._begin_refresh(names text[], started timestamptz, path name[]) RETURNS scd._step[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- A refresh that was cancelled between two steps may have left its lock with an idle session.
  abandoned boolean := EXISTS (
    SELECT FROM pg_locks l JOIN pg_stat_activity a USING (pid)
    WHERE locktype = 'advisory' AND granted AND classid = hashtext('pgscd refresh')::oid AND objid = hashtext(current_user)::oid
      AND datname = current_database() AND state LIKE 'idle%');
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('pgscd refresh'), hashtext(current_user)) WHERE NOT abandoned;
  PERFORM scd._hold_release();
  INSERT INTO scd._step (refresh_at, step, kind, name, needs)
  SELECT started, ordinality, kind, name, needs FROM scd._plan_refresh(names, path) WITH ORDINALITY;
  -- Now that nothing is left to refuse, the session takes the lock, to outlast the commits.
  PERFORM pg_advisory_lock(hashtext('pgscd refresh'), hashtext(current_user)) WHERE NOT abandoned;
  DELETE FROM scd._step WHERE refresh_at < started - interval '30 days';
  RETURN ARRAY(SELECT s FROM scd._step s WHERE refresh_at = started ORDER BY step);
END $$;
COMMENT ON FUNCTION scd._begin_refresh IS 'Internal: logs the steps of a refresh, and waits for the role''s other refreshes.';
