CREATE OR REPLACE FUNCTION scd._note_redeclaring(given text, declared_in text, path name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry;
BEGIN
  PERFORM scd._hold_release();
  SELECT x.* INTO r FROM scd._registry x JOIN scd._resolve('dimension', given, path) d USING (schema_name, table_name);
  IF FOUND THEN
    PERFORM scd._take_turn(r.dimension, r.source_schema, r.source_name, true);
    UPDATE scd._progress SET redeclared_in = array_remove(redeclared_in, declared_in) || CASE WHEN r.declared THEN ARRAY[declared_in] END
    WHERE dimension = r.dimension;
  END IF;
END $$;
COMMENT ON FUNCTION scd._note_redeclaring IS 'Internal: notes whether a changeset finds its dimension declared already.';
