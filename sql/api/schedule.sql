CREATE OR REPLACE FUNCTION scd.schedule(dimension text, schedule text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._schedule(scd._lookup(dimension, pg_catalog.current_schemas(true)), coalesce(schedule, ''));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.schedule IS 'Has pg_cron merge the dimension, as the calling role. Failures show in scd.run.';
