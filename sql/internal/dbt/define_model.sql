-- The project's models of that schema are NULL where no rename is to be looked for.
CREATE OR REPLACE FUNCTION scd._define_model(options jsonb, models text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  target record := scd._resolve('dimension', options ->> 'dimension', '{}');
BEGIN
  PERFORM scd._raise('22023', format('meta.pgscd has no option "%s"', given), NULL,
                     (SELECT format('Use those of scd.define: %s.', string_agg(name, ', ' ORDER BY place)) FROM scd._define_parameters() WHERE place > 2))
  FROM jsonb_object_keys(options) given WHERE given NOT IN (SELECT name FROM scd._define_parameters());
  -- A declaration would start an empty table, and drop the ledger.
  PERFORM scd._raise('55000', format('dimension %s %s', dimension, scd._loss(r)), NULL, 'scd.problems says the same until then.')
  FROM scd._registry r WHERE (schema_name, table_name) = (target.schema_name, target.table_name) AND declared AND scd._loss(r) IS NOT NULL;
  -- Each target renames its own dimension.
  IF options ->> 'renamed_from' IS NOT NULL THEN
    options := (SELECT options || jsonb_build_object('renamed_from', format('%I.%I', schema_name, table_name))
                FROM scd._resolve('renamed_from', options ->> 'renamed_from', ARRAY[target.schema_name]));
  END IF;
  PERFORM scd._check_models(options, models) WHERE models IS NOT NULL;
  EXECUTE scd._define_call('{"key": []}' || options);
END $$;

COMMENT ON FUNCTION scd._define_model IS 'Internal: scd.define, for a dbt model.';
