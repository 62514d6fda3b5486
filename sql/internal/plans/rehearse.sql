CREATE OR REPLACE FUNCTION scd._rehearse(r scd._registry, operation text, arguments jsonb, path name[])
RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  result jsonb;
BEGIN
  result := scd._perform(r, operation, arguments, path);
  RAISE SQLSTATE 'SCDRB';
EXCEPTION WHEN SQLSTATE 'SCDRB' THEN
  RETURN result;
END $$;

COMMENT ON FUNCTION scd._rehearse IS 'Internal: runs a plan, then rolls back even the column changes that it needed.';
