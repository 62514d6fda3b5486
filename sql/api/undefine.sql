CREATE OR REPLACE FUNCTION scd.undefine(dimension text, purge boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._undefine(dimension, purge, pg_catalog.current_schemas(true));
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.undefine IS
  'Forgets a declaration. The table stays; so does its ledger, for a later define, unless purge.';
