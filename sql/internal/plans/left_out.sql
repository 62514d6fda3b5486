CREATE OR REPLACE FUNCTION scd._left_out() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM scd._raise('0A000', 'this merge needs steps that its printed plan leaves out', NULL, 'Roll back, and call the merge function.');
END $$;
COMMENT ON FUNCTION scd._left_out IS 'Internal: stops a script from scd.explain that cannot go on.';
