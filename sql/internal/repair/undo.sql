CREATE OR REPLACE FUNCTION scd._undo(r scd._registry, first bigint, through bigint, remove boolean, path name[])
RETURNS SETOF scd.merge_result
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  runs bigint[] := ARRAY[first];
  run bigint;
BEGIN
  IF through IS NOT NULL THEN
    PERFORM scd._hold_release(), scd._lock(r.dimension), scd._past_run(r, first), scd._past_run(r, through);
    -- The newest goes first, so that none of them brings back what another has repeated.
    runs := ARRAY(SELECT run_id FROM scd._change WHERE dimension = r.dimension AND run_id BETWEEN first AND through
                                                   AND operation = 'merge' AND undone_by IS NULL ORDER BY 1 DESC);
    IF runs = '{}' THEN
      PERFORM scd._raise('22023', format('dimension %s has no merge to undo from run %s through run %s', r.dimension, first, through), NULL,
                         'Give the earlier run first. scd.run lists the runs.');
    END IF;
  END IF;
  FOREACH run IN ARRAY runs LOOP
    RETURN QUERY SELECT * FROM scd._perform(r, scd._check_undo(r, run), scd._row_images(r) || jsonb_build_object(
      'undone', run, 'remove', remove IS TRUE, 'started_at', clock_timestamp()), path, NULL::scd.merge_result);
  END LOOP;
END $$;

COMMENT ON FUNCTION scd._undo IS 'Internal: scd.undo. Each run that it takes back gives one row.';
