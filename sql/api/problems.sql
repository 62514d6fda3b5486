CREATE OR REPLACE FUNCTION scd.problems(max_age interval DEFAULT NULL) RETURNS TABLE (name text, problem text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT dimension, unnest(problems) FROM scd._dimension_status(max_age)
  UNION ALL
  SELECT * FROM scd._filing_status()
  UNION ALL
  SELECT fact, unnest(problems) FROM scd._fact_status()
$$;
COMMENT ON FUNCTION scd.problems IS 'What "scd status --check" fails on. No rows means that all is well.';
