-- The engine is in the installer here. It opens the queue before a changeset and empties it after.
CREATE OR REPLACE FUNCTION scd._engine_define(declaration text, build text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  queue jsonb := nullif(current_setting('scd.declarations', true), '');
BEGIN
  IF queue IS NULL THEN
    PERFORM scd._raise('55000', 'the portable host cannot declare a dimension from a SQL client', NULL,
                       'Put the declaration in a changelog and run "scd apply CHANGELOG".');
  END IF;
  PERFORM set_config('scd.declarations', (queue || declaration::jsonb)::text,
                     current_setting('scd.declarations_last', true) IS DISTINCT FROM 'session');
END $$;

COMMENT ON FUNCTION scd._engine_define IS 'Internal: queues a declaration for the installer.';
