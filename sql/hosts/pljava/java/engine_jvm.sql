CREATE OR REPLACE FUNCTION scd._engine_jvm() RETURNS text
LANGUAGE java SET client_connection_check_interval = 0 AS 'org.pgscd.engine.Loading.describeJvm';

COMMENT ON FUNCTION scd._engine_jvm IS 'Internal: the version and heap of this connection''s JVM.';
