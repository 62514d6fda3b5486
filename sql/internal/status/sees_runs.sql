-- The installing role reads every run, whoever owns the dimension.
CREATE OR REPLACE FUNCTION scd._sees_runs(label text) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT may_read OR pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'scd'), 'USAGE') FROM scd._access WHERE dimension = label
$$;
COMMENT ON FUNCTION scd._sees_runs IS 'Internal: whether the role may read a dimension''s runs.';
