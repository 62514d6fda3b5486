CREATE OR REPLACE FUNCTION scd._display(schema_name name, table_name name) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN schema_name = 'public' THEN '' ELSE quote_ident(schema_name) || '.' END || quote_ident(table_name);

COMMENT ON FUNCTION scd._display IS 'Internal: the one spelling of a table''s name, whatever the search_path.';
