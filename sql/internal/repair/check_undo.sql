CREATE OR REPLACE FUNCTION scd._check_undo(r scd._registry, undone bigint) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  change scd._journaled;
  cannot text := format('cannot undo run %s of dimension %s', undone, r.dimension);
  earlier bigint;
BEGIN
  PERFORM scd._hold_release(), scd._lock(r.dimension);
  change := scd._past_run(r, undone);
  earlier := (SELECT max(run_id) FROM scd._change WHERE dimension = r.dimension AND run_id < undone AND undone_by > undone
                                                    AND change.operation = 'remove' AND operation <> 'remove');
  IF change.operation NOT IN ('merge', 'correct', 'remove', 'rebuild') THEN
    PERFORM scd._raise('55000', cannot, 'It was not a merge, a correction, a removal or a rebuild.',
                       CASE change.operation WHEN 'undo' THEN 'To bring back what an undo withdrew, merge it again.'
                                             WHEN 'infer' THEN 'To be rid of an inferred member, call scd.remove_key.' ELSE 'Nothing takes it back.' END);
  ELSIF change.undone_by IS NOT NULL THEN
    PERFORM scd._raise('55000', cannot, format('Run %s has undone it.', change.undone_by), 'If the source still had those rows, a later merge has brought them again. Repair the source, and undo that merge.');
  ELSIF undone < (SELECT undo_from FROM scd._progress WHERE dimension = r.dimension) THEN
    PERFORM scd._raise('55000', cannot, 'The table was adopted since, or its key, its type, its periods or the way of reading its source have changed. So what the run stored means something else now.',
                       'Call scd.correct or scd.remove_key, or merge corrected rows with the times of the wrong ones.');
  ELSIF NOT EXISTS (SELECT FROM scd.run WHERE dimension = r.dimension AND run_id = undone) THEN
    PERFORM scd._raise('55000', cannot, 'It was pruned.', 'Call scd.correct or scd.remove_key, or merge corrected rows with the times of the wrong ones.');
  ELSIF earlier IS NOT NULL THEN
    PERFORM scd._raise('55000', cannot, format('Run %s was undone since, and the removed key may hold what that run brought.', earlier),
                       'Load the key from its source again instead.');
  END IF;
  RETURN CASE WHEN change.operation IN ('remove', 'rebuild') THEN change.operation ELSE 'undo' END;
END $$;
COMMENT ON FUNCTION scd._check_undo IS 'Internal: refuses a run that cannot be undone, and names the plan that undoes it.';
