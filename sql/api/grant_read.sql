CREATE OR REPLACE FUNCTION scd.grant_read(dimension text, role text, past boolean DEFAULT false)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._set_read_rights(scd._lookup(dimension, pg_catalog.current_schemas(true)), role, true, past);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.grant_read IS
  'Lets a role read this one dimension and its runs, and validate it. With past, it may also read what the dimension no longer shows.';
