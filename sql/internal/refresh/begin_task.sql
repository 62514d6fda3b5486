CREATE OR REPLACE FUNCTION scd._begin_task(task jsonb, tells boolean) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted scd._step := (SELECT s FROM scd._step s WHERE (refresh_at, step) = ((task ->> 'refresh_at')::timestamptz, (task ->> 'step')::int));
  cause text;
BEGIN
  IF wanted.status IS DISTINCT FROM 'waiting' THEN
    RETURN false;
  END IF;
  SELECT CASE WHEN error_code = '57014' THEN 'the refresh was cancelled' WHEN status = 'skipped' THEN error ELSE format('dimension %s failed', name) END
  INTO cause FROM scd._step
  WHERE refresh_at = wanted.refresh_at AND (status IN ('failed', 'skipped') AND name = ANY (wanted.needs) OR error_code = '57014')
  ORDER BY step LIMIT 1;
  UPDATE scd._step SET status = CASE WHEN cause IS NULL THEN status ELSE 'skipped' END, error = cause, alive_at = clock_timestamp()
  WHERE (refresh_at, step) = (wanted.refresh_at, wanted.step);
  IF cause IS NULL AND tells AND task ->> 'activity' IS NOT NULL THEN
    RAISE INFO '%', task ->> 'activity' USING ERRCODE = 'SCD00';
  END IF;
  RETURN cause IS NULL;
END $$;
COMMENT ON FUNCTION scd._begin_task IS 'Internal: whether a task of a refresh is still to be done. A step that needs a failed dimension is skipped.';
