-- The engine is in the installer here. It opens the queue before a changeset and empties it after. Any other client files.
CREATE OR REPLACE FUNCTION scd._engine_define(declaration text, build text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  queue jsonb := nullif(current_setting('scd.declarations', true), '');
BEGIN
  IF queue IS NULL THEN
    PERFORM scd._file(declaration::jsonb);
    RETURN;
  END IF;
  DELETE FROM scd._filing WHERE dimension = declaration::jsonb ->> 'dimension';
  PERFORM set_config('scd.declarations', (queue || declaration::jsonb)::text,
                     current_setting('scd.declarations_last', true) IS DISTINCT FROM 'session');
END $$;

COMMENT ON FUNCTION scd._engine_define IS 'Internal: queues a declaration for the installer.';
