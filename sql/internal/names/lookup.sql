CREATE OR REPLACE FUNCTION scd._lookup(given text, path name[]) RETURNS scd._registry
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted record := scd._resolve('dimension', given, path);
  r scd._registry;
BEGIN
  SELECT * INTO r FROM scd._registry
  WHERE schema_name = wanted.schema_name AND table_name = wanted.table_name AND declared;
  IF NOT FOUND THEN
    PERFORM scd._check_filings(NULL, scd._label(wanted.schema_name, wanted.table_name));
    PERFORM scd._raise('42704', format('dimension %s is not declared', given), NULL,
                       coalesce((SELECT format('Did you mean %s?', string_agg(dimension, ' or '))
                                 FROM scd._registry WHERE declared AND lower(table_name) = lower(wanted.table_name)
                                 HAVING count(*) > 0),
                                'Declare it with scd.define or "scd apply". scd.dimension lists those that are.'));
  END IF;
  RETURN r;
END $$;

COMMENT ON FUNCTION scd._lookup IS 'Internal: the declaration of a dimension, or a refusal.';
