CREATE OR REPLACE FUNCTION scd._unset(variable text) RETURNS text
LANGUAGE plpgsql AS $$ BEGIN RAISE internal_error USING MESSAGE = pg_catalog.format('variable %s is not set', variable); END $$;

COMMENT ON FUNCTION scd._unset IS 'Internal: the error for a stored plan that reads a variable before setting it.';
