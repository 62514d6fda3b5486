-- Job names are shared by the whole cluster, and older pg_cron cuts them to 63 bytes.
CREATE OR REPLACE FUNCTION scd._job_name(label text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._beside('scd:', current_database() || ':' || label)::text
$$;
COMMENT ON FUNCTION scd._job_name IS 'Internal: the name of a dimension''s pg_cron job.';
