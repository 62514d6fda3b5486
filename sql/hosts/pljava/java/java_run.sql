CREATE OR REPLACE FUNCTION scd._java_run(depth int, dimension text, operation text, arguments text)
RETURNS text[] LANGUAGE java AS 'org.pgscd.engine.pljava.Functions.run';

COMMENT ON FUNCTION scd._java_run IS 'Internal: begins an operation, and returns its first query.';
