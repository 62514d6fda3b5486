CREATE OR REPLACE FUNCTION scd.as_known_at(dimension anyelement, at timestamptz)
RETURNS SETOF anyelement
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT * FROM scd._known_at(dimension, at, pg_catalog.current_schemas(true));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.as_known_at IS
  'A dimension''s rows as they stood at a time by the clock. Pass NULL::the_table.';
