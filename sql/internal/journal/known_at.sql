CREATE OR REPLACE FUNCTION scd._known_at(row_type anyelement, at timestamptz, path name[]) RETURNS SETOF anyelement
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := scd._lookup(coalesce((SELECT nullif(typrelid, 0)::regclass::text FROM pg_type
                                           WHERE oid = pg_typeof(row_type)), pg_typeof(row_type)::text), path);
  earliest timestamptz;
BEGIN
  PERFORM scd._may_read_past(r);
  earliest := (SELECT greatest(known_from, clock_timestamp() - r.undo_for) FROM scd._journal_start WHERE dimension = r.dimension);
  IF at IS NULL THEN
    PERFORM scd._raise('22023', 'at is NULL', NULL, 'Give the time to look back at.');
  ELSIF at < earliest THEN
    PERFORM scd._raise('55000', format('the journal of dimension %s does not go back to %s', r.dimension, at),
                       format('It is whole from %s on.', earliest), 'A longer undo_for keeps more of the runs to come.');
  END IF;
  RETURN QUERY SELECT * FROM scd._perform(r, 'as_known_at', scd._row_images(r) || jsonb_build_object('at', at), path, row_type);
END $$;

COMMENT ON FUNCTION scd._known_at IS 'Internal: scd.as_known_at.';
