CREATE OR REPLACE FUNCTION scd.rename_column(dimension text, old text, new text)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._rename_column(scd._owned(scd._lookup(dimension, pg_catalog.current_schemas(true))), $2, $3);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.rename_column IS
  'Renames a carried column in the table, in all that is kept beside it, and in the declaration.';
