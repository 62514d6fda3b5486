CREATE OR REPLACE FUNCTION scd._sees_cron() RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron') AND has_schema_privilege(to_regnamespace('cron'), 'USAGE') IS TRUE
$$;
COMMENT ON FUNCTION scd._sees_cron IS 'Internal: whether pg_cron lives in this database, and the role may use it.';
