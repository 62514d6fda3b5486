CREATE OR REPLACE FUNCTION scd._plan_settings() RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT split_part(setting, '=', 1) FROM pg_proc, unnest(proconfig) setting WHERE oid = to_regproc('scd._perform')
$$;

COMMENT ON FUNCTION scd._plan_settings IS 'Internal: the names of the settings that a plan runs under.';
