CREATE OR REPLACE FUNCTION scd._java_load() RETURNS text
LANGUAGE java AS 'org.pgscd.engine.Loading.load';

COMMENT ON FUNCTION scd._java_load IS 'Internal: loads the engine once a connection, and returns its build.';
