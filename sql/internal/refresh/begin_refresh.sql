-- Every inferred member is there before any fact is keyed, since it may cover another table's facts too.
-- Each link infers in a transaction of its own, so that none holds one dimension while it waits for the next.
CREATE OR REPLACE FUNCTION scd._begin_refresh(names text[], started timestamptz, path name[]) RETURNS jsonb[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM scd._hold_release();
  DELETE FROM scd._step WHERE refresh_at < started - interval '30 days';
  BEGIN
    INSERT INTO scd._step (refresh_at, step, kind, name, needs, alive_at)
    SELECT started, ordinality, kind, name, needs, clock_timestamp() FROM scd._plan_refresh(names, path) WITH ORDINALITY;
  EXCEPTION WHEN undefined_object OR object_not_in_prerequisite_state THEN
    INSERT INTO scd._step (refresh_at, step, kind, name, needs, status, error_code, error)
    SELECT started, row_number() OVER (ORDER BY kind, name), kind, name, '{}', 'skipped', SQLSTATE, SQLERRM
    FROM scd._refreshed(names, path) WHERE kind IS NOT NULL;
    RETURN NULL;
  END;
  PERFORM scd._warn_of_left_out(names, started);
  RETURN ARRAY(
    SELECT to_jsonb(task) FROM (
      SELECT started AS refresh_at, step, CASE kind WHEN 'dimension' THEN 1 ELSE 3 END AS pass, name, NULL AS inferring,
             CASE kind WHEN 'dimension' THEN 'Merging ' ELSE 'Keying ' END || name AS activity
      FROM scd._step WHERE refresh_at = started
      UNION
      SELECT started, step, 2, name, surrogate, CASE WHEN surrogate = min(surrogate) OVER (PARTITION BY step) THEN 'Inferring members for ' || name END
      FROM scd._step JOIN scd.fact ON fact = name AND infer WHERE refresh_at = started AND kind = 'fact') task
    ORDER BY pass, step, inferring);
END $$;
COMMENT ON FUNCTION scd._begin_refresh IS 'Internal: logs the steps of a refresh and returns its tasks, or NULL if it is refused.';
