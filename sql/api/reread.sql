CREATE OR REPLACE FUNCTION scd.reread(dimension text)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._forget_mark((scd._lookup(dimension, pg_catalog.current_schemas(true))).dimension);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.reread IS
  'Forgets the mark of incremental_by, so that the next merge compares the whole source.';
