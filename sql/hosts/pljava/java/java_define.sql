CREATE OR REPLACE FUNCTION scd._java_define(depth int, declaration text)
RETURNS text[] LANGUAGE java AS 'org.pgscd.engine.pljava.Functions.define';

COMMENT ON FUNCTION scd._java_define IS 'Internal: begins a declaration, and returns its first query.';
