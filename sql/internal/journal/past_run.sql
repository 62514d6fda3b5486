CREATE OR REPLACE FUNCTION scd._past_run(r scd._registry, wanted bigint) RETURNS scd._journaled
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  change scd._journaled;
BEGIN
  PERFORM scd._may_read_past(r);
  SELECT * INTO change FROM scd._journaled
  WHERE dimension = r.dimension AND run_id = wanted AND written_at > clock_timestamp() - r.undo_for;
  IF FOUND THEN
    RETURN change;
  ELSIF EXISTS (SELECT FROM scd.run WHERE dimension = r.dimension AND run_id = wanted AND status = 'succeeded') THEN
    PERFORM scd._raise('55000', format('run %s is not in the journal of dimension %s', wanted, r.dimension),
                       format('The journal keeps runs for %s, and has none from before pgscd 2.', r.undo_for),
                       'A longer undo_for keeps more of the runs to come.');
  END IF;
  PERFORM scd._raise('22023', format('dimension %s has no run %s that succeeded', r.dimension, coalesce(wanted::text, 'NULL')),
                     NULL, 'scd.run lists its runs, and so does "scd runs".');
END $$;

COMMENT ON FUNCTION scd._past_run IS 'Internal: a write that the journal still has, or a refusal.';
