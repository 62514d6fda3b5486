CREATE OR REPLACE FUNCTION scd._evaluate(query text) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  result record;
BEGIN
  EXECUTE query INTO result;
  RETURN pg_catalog.to_jsonb(result);
END $$;

COMMENT ON FUNCTION scd._evaluate IS 'Internal: the first row of a query, as values for the later steps of a plan.';
