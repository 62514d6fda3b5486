CREATE OR REPLACE FUNCTION scd._begin_step(wanted scd._step, action text, tells boolean) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  cause text;
BEGIN
  IF (action = 'merge') <> (wanted.kind = 'dimension')
     OR action = 'infer' AND NOT EXISTS (SELECT FROM scd.fact WHERE fact = wanted.name AND infer)
     OR NOT EXISTS (SELECT FROM scd._step WHERE (refresh_at, step, status) = (wanted.refresh_at, wanted.step, 'waiting')) THEN
    RETURN false;
  END IF;
  SELECT CASE WHEN error_code = '57014' THEN 'the refresh was cancelled' WHEN status = 'skipped' THEN error ELSE format('dimension %s failed', name) END
  INTO cause FROM scd._step
  WHERE refresh_at = wanted.refresh_at AND (status IN ('failed', 'skipped') AND name = ANY (wanted.needs) OR error_code = '57014')
  ORDER BY step LIMIT 1;
  IF FOUND THEN
    UPDATE scd._step SET status = 'skipped', error = cause WHERE (refresh_at, step) = (wanted.refresh_at, wanted.step);
    RETURN false;
  ELSIF tells THEN
    RAISE INFO '% %', CASE action WHEN 'merge' THEN 'Merging' WHEN 'infer' THEN 'Inferring members for' ELSE 'Keying' END, wanted.name USING ERRCODE = 'SCD00';
  END IF;
  RETURN true;
END $$;
COMMENT ON FUNCTION scd._begin_step IS 'Internal: whether a step of a refresh has this to do. One that needs a failed dimension is skipped.';
