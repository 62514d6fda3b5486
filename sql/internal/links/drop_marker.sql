CREATE OR REPLACE FUNCTION scd._drop_marker(marker name) RETURNS bigint
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT count(scd._execute(format('DROP STATISTICS %s.%I', stxnamespace::regnamespace, stxname)))
  FROM pg_statistic_ext WHERE stxname = marker AND pg_has_role(stxowner, 'USAGE') AND has_schema_privilege(stxnamespace, 'USAGE')
$$;
COMMENT ON FUNCTION scd._drop_marker IS 'Internal: takes a link''s marker off the table that has it.';
