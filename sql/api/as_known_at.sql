CREATE OR REPLACE FUNCTION scd.as_known_at(dimension anyelement, at timestamptz)
RETURNS SETOF anyelement
LANGUAGE sql AS $$
  SELECT * FROM scd._known_at(dimension, at, pg_catalog.current_schemas(true))
$$;

COMMENT ON FUNCTION scd.as_known_at IS
  'A dimension''s rows as they stood at a time by the clock. Pass NULL::the_table.';
