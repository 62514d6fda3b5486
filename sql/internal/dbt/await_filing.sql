CREATE OR REPLACE FUNCTION scd._await_filing(given text, waits boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  label text := (SELECT scd._label(schema_name, table_name) FROM scd._resolve('dimension', given, '{}'));
  deadline timestamptz := clock_timestamp() + '1 hour';
BEGIN
  WHILE waits AND clock_timestamp() < deadline AND EXISTS (SELECT FROM scd._filing WHERE dimension = label AND error IS NULL) LOOP
    PERFORM pg_sleep(0.1);
  END LOOP;
  PERFORM scd._raise('55000', format('the declaration of dimension %s was refused', label), error, 'Correct the model, and build it again.')
  FROM scd._filing WHERE dimension = label AND error IS NOT NULL;
  PERFORM scd._raise('55000', format('the declaration of dimension %s has changed, and the installer must carry it out', label), NULL,
                     'Run "scd exec -- dbt build". Or run "scd apply" now, and then dbt again.')
  FROM scd._filing LEFT JOIN scd._registry r USING (dimension) WHERE dimension = label AND (NOT scd._same_options(r, request) OR scd._new_columns(r) IS NULL);
END $$;

COMMENT ON FUNCTION scd._await_filing IS 'Internal: returns once a dbt model''s declaration is in force, or refuses.';
