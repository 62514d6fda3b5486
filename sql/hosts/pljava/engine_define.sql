CREATE OR REPLACE FUNCTION scd._engine_define(declaration text, build text) RETURNS void
LANGUAGE java AS 'org.pgscd.engine.Functions.define';

COMMENT ON FUNCTION scd._engine_define IS 'Internal: checks a declaration, and makes the tables fit it.';
