CREATE OR REPLACE FUNCTION scd._filing_status() RETURNS TABLE (dimension text, problem text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT DISTINCT w.dimension, coalesce(E'has a declaration that was refused:\n' || error, format('has a declaration that waits. Run "scd apply" as role %I.', filed_by))
  FROM scd._waiting w LEFT JOIN scd._registry r USING (dimension) WHERE error IS NOT NULL OR NOT scd._same_options(r, request)
$$;

COMMENT ON FUNCTION scd._filing_status IS 'Internal: the filed declarations that wait or were refused.';
