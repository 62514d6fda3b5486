CREATE OR REPLACE FUNCTION scd._job_command(label text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('CALL scd.merge_all(ARRAY[%L])', format('%I.%I', schema_name, table_name)) FROM scd._resolve('dimension', label, '{public}')
$$;
COMMENT ON FUNCTION scd._job_command IS 'Internal: what a dimension''s pg_cron job runs.';
