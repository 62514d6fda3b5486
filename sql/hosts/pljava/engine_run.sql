CREATE OR REPLACE FUNCTION scd._engine_run(dimension text, operation text, arguments text) RETURNS text
LANGUAGE sql AS $$
  SELECT scd._load(arguments::jsonb ->> 'build');
  SELECT scd._converse(scd._depth(), scd._java_run(scd._depth(), dimension, operation, arguments))
$$;

COMMENT ON FUNCTION scd._engine_run IS 'Internal: runs a plan, and returns the query that gives its result.';
