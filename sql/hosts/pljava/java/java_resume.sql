CREATE OR REPLACE FUNCTION scd._java_resume(depth int, cells text[], row_count int)
RETURNS text[] LANGUAGE java AS 'org.pgscd.engine.pljava.Functions.resume';

COMMENT ON FUNCTION scd._java_resume IS 'Internal: takes the answer to a query, and returns the next.';
