CREATE OR REPLACE FUNCTION scd._meets_policy(source regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
  query text := format('SELECT FROM %s LIMIT 1', source);
BEGIN
  PERFORM set_config('search_path', current_setting('scd.plan_path'), true);
  EXECUTE query;
  RETURN false;
EXCEPTION WHEN insufficient_privilege THEN
  RETURN true;
END $$;

COMMENT ON FUNCTION scd._meets_policy IS 'Internal: whether row security applies as the caller starts to read a source.';
