CREATE OR REPLACE FUNCTION scd._define_parameters() RETURNS TABLE (name text, type oid, place bigint)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT parameter.* FROM pg_proc, unnest(proargnames, proargtypes::oid[]) WITH ORDINALITY parameter
  WHERE proname = 'define' AND pronamespace = 'scd'::regnamespace
$$;

COMMENT ON FUNCTION scd._define_parameters IS 'Internal: the options that scd.define takes.';
