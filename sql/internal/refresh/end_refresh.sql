CREATE OR REPLACE FUNCTION scd._end_refresh(names text[], started timestamptz, outcome jsonb, path name[]) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  -- A refusal has been logged by now, and planning again raises it.
  SELECT FROM scd._plan_refresh(names, path) WHERE outcome IS NULL;
  SELECT scd._raise(
    (array_agg(error_code ORDER BY error_code <> '57014', step) FILTER (WHERE status = 'failed'))[1],
    format('the refresh failed in %s of its %s steps, and skipped %s', count(*) FILTER (WHERE status = 'failed'), count(*), count(*) FILTER (WHERE status = 'skipped')),
    string_agg(format('%s: %s%s', name, CASE status WHEN 'skipped' THEN 'skipped, since ' END, replace(coalesce(outcome ->> step::text, error), E'\n', E'\n  ')),
               E'\n' ORDER BY step) FILTER (WHERE error IS NOT NULL),
    CASE WHEN outcome @> '{"commits": true}' THEN 'The other steps are committed.' ELSE 'It ran within your transaction, so nothing of it is kept.' END
      || ' Remove the cause, and refresh again.')
  FROM scd._step WHERE refresh_at = started HAVING bool_or(status = 'failed')
$$;
COMMENT ON FUNCTION scd._end_refresh IS 'Internal: raises if a refresh was refused, or a step of it failed.';
