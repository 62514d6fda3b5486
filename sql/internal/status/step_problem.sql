CREATE OR REPLACE FUNCTION scd._step_problem(step scd.refresh_step) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE step.status
    WHEN 'skipped' THEN format('was skipped by the refresh at %s, since %s.', at, step.error)
    WHEN 'unfinished' THEN format('was not reached or not finished by the refresh at %s: it was cancelled, or its session was ended.', at)
    WHEN 'failed' THEN CASE step.kind WHEN 'fact' THEN format(E'is failing. The refresh at %s could not key it:\n%s', at, step.error) END END
  FROM (SELECT to_json(step.refresh_at) #>> '{}') t (at)
$$;
COMMENT ON FUNCTION scd._step_problem IS 'Internal: what is wrong with a step of a refresh, unless scd.run says it.';
