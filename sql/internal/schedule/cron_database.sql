CREATE OR REPLACE FUNCTION scd._cron_database() RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN current_setting('cron.database_name', true);
EXCEPTION WHEN insufficient_privilege THEN
  -- Few roles may read the setting, but all can see where the scheduler is connected.
  RETURN (SELECT min(datname) FROM pg_stat_activity WHERE application_name = 'pg_cron scheduler');
END $$;

COMMENT ON FUNCTION scd._cron_database IS 'Internal: the database that pg_cron lives in, or NULL if it is not loaded.';
