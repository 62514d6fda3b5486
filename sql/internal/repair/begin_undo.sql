CREATE OR REPLACE FUNCTION scd._begin_undo(
  label text, undone bigint,
  OUT undone_time timestamptz, OUT was_first boolean, OUT scopes jsonb, OUT corrected boolean, OUT earlier_try bigint,
  OUT later_runs jsonb, OUT later_extracts jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  change scd._change := (SELECT x FROM scd._change x WHERE dimension = label AND run_id = undone);
  retry bigint;
  cannot text := format('cannot undo run %s of dimension %s', undone, label);
BEGIN
  scopes := (SELECT coalesce(jsonb_agg(scope), '[]') FROM scd._extract
             WHERE dimension = label AND run_time = change.run_time AND run_id = undone);
  retry := (SELECT max(run_id) FROM scd._extract
            WHERE dimension = label AND run_time = change.run_time AND run_id > undone AND scopes @> jsonb_build_array(scope));
  IF retry IS NOT NULL AND r.missing_within IS NOT NULL THEN
    PERFORM scd._raise('55000', cannot, format('Run %s loaded one of its scopes again, with the same as_of.', retry),
                       'Undo that run first.');
  ELSIF EXISTS (SELECT FROM scd._extract e JOIN scd.run USING (dimension, run_id)
                WHERE dimension = label AND e.run_time = change.run_time AND run_id > undone AND rejected > 0) THEN
    PERFORM scd._raise('55000', cannot, format('Run %s corrected only part of it, with the same as_of: it rejected rows.', retry),
                       'Undo that run first.');
  END IF;

  undone_time := change.run_time;
  was_first := change.first_load;
  corrected := retry IS NOT NULL;
  DELETE FROM scd._extract WHERE dimension = label AND run_time = change.run_time AND run_id = undone;
  earlier_try := (SELECT coalesce(max(run_id), -1) FROM scd._extract
                  WHERE dimension = label AND run_time = change.run_time AND run_id < undone);
  later_extracts := (SELECT coalesce(jsonb_agg(e), '[]')
                     FROM (SELECT scope, run_id AS run FROM scd._extract WHERE dimension = label AND run_id > undone) e);
  later_runs := (SELECT coalesce(jsonb_object_agg(run_id, run_time), '{}') FROM scd._change
                 WHERE dimension = label AND run_id > undone AND operation = 'merge' AND undone_by IS NULL);
END $$;

COMMENT ON FUNCTION scd._begin_undo IS 'Internal: refuses an undo that could not be exact, and withdraws the run''s extract.';
