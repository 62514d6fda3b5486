CREATE OR REPLACE FUNCTION scd._listed(r scd._registry, operation text, arguments jsonb, path name[])
RETURNS TABLE (action text, key jsonb, changed text[], old jsonb, new jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  names text[];
  zoned text[];
  change scd._row_change;
  name text;
BEGIN
  SELECT array_agg(c.name), coalesce(array_agg(c.name) FILTER (WHERE base_type ~ '^timestamp.* with time zone$'), '{}')
  INTO names, zoned FROM scd._columns(scd._relation(r.schema_name, r.table_name)) c;

  FOR change IN SELECT * FROM scd._perform(r, operation, arguments || scd._row_images(r), path, NULL::scd._row_change) LOOP
    key := change.key;
    old := change.old;
    new := change.new;
    -- Times show in the caller's zone, as they would in a copy of the row.
    FOREACH name IN ARRAY zoned LOOP
      old := old || jsonb_build_object(name, (old ->> name)::timestamptz);
      new := new || jsonb_build_object(name, (new ->> name)::timestamptz);
    END LOOP;
    action := CASE WHEN old IS NULL THEN 'insert' WHEN new IS NULL THEN 'delete' ELSE 'update' END;
    changed := CASE WHEN action = 'update' THEN ARRAY(SELECT n FROM unnest(names) n WHERE old -> n <> new -> n) END;
    RETURN NEXT;
  END LOOP;
  -- A preview leaves nothing: not a new column, a mark or the dimension's lock.
  IF operation = 'preview' THEN
    RAISE SQLSTATE 'SCDRB';
  END IF;
EXCEPTION WHEN SQLSTATE 'SCDRB' THEN
  RETURN;
END $$;

COMMENT ON FUNCTION scd._listed IS 'Internal: the rows of scd.preview and scd.changes.';
