CREATE OR REPLACE FUNCTION scd._engine_run(dimension text, operation text, arguments text) RETURNS text
LANGUAGE java AS 'org.pgscd.engine.Functions.run';

COMMENT ON FUNCTION scd._engine_run IS 'Internal: runs a plan, and returns the query that gives its result.';
