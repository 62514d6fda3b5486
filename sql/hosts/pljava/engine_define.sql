CREATE OR REPLACE FUNCTION scd._engine_define(declaration text, build text) RETURNS void
LANGUAGE sql AS $$
  DELETE FROM scd._filing WHERE dimension = declaration::pg_catalog.jsonb ->> 'dimension';
  SELECT scd._load(build);
  SELECT scd._converse(scd._depth(), scd._java_define(scd._depth(), declaration))
$$;

COMMENT ON FUNCTION scd._engine_define IS 'Internal: checks a declaration, and makes the tables fit it.';
