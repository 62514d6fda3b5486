CREATE OR REPLACE FUNCTION scd._view_name(table_name name, suffix text) RETURNS name
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE WHEN suffix = '' THEN scd._beside('_scdview_', table_name) WHEN octet_length(table_name || suffix) <= 63 THEN (table_name || suffix)::name END
$$;
COMMENT ON FUNCTION scd._view_name IS 'Internal: the name of one of a dimension''s views. What they are built on has no suffix.';
