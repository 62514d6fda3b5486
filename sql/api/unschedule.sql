CREATE OR REPLACE FUNCTION scd.unschedule(dimension text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._schedule(scd._lookup(dimension, pg_catalog.current_schemas(true)), NULL);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.unschedule IS 'Removes the pg_cron job that scd.schedule made, if there is one.';
