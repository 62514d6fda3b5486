-- A commit that fails ends the whole procedure, with nothing logged. So what it would check is checked before it, under the same path.
CREATE OR REPLACE FUNCTION scd._check_deferred(path name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM set_config('search_path', string_agg(quote_ident(name), ', ') || ', pg_temp', true) FROM unnest(path) name WHERE NOT name ^@ 'pg_temp';
  SET CONSTRAINTS ALL IMMEDIATE;
END $$;
COMMENT ON FUNCTION scd._check_deferred IS 'Internal: checks the deferred constraints now.';
