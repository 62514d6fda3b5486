CREATE OR REPLACE FUNCTION scd._status(names text[], max_age interval, path name[]) RETURNS json
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH wanted AS (
    SELECT CASE WHEN label IN (SELECT fact FROM scd.fact) THEN label ELSE (scd._lookup(given, path)).dimension END
    FROM unnest(names) given, scd._resolve('dimension', given, path), scd._label(schema_name, table_name) label),
  dimension AS (SELECT *, scd._age(last_success) AS age FROM scd._dimension_status(max_age) WHERE names = '{}' OR dimension IN (TABLE wanted)),
  fact AS (SELECT * FROM scd._fact_status() WHERE names = '{}' OR fact IN (TABLE wanted))
  SELECT json_build_object(
    'named', (SELECT json_agg(wanted) FROM wanted),
    'dimensions', (SELECT coalesce(json_agg(dimension.*), '[]') FROM dimension),
    'facts', (SELECT coalesce(json_agg(fact.*), '[]') FROM fact),
    'problems', (SELECT coalesce(json_agg(p), '[]')
                 FROM (SELECT dimension, unnest(problems) AS problem FROM dimension
                       UNION ALL SELECT * FROM scd._filing_status() WHERE names = '{}' OR dimension IN (TABLE wanted)
                       UNION ALL SELECT fact, unnest(problems) FROM fact) p))
$$;
COMMENT ON FUNCTION scd._status IS 'Internal: all that "scd status" shows.';
