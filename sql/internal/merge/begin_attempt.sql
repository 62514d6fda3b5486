-- The caller commits this before it merges, so that a merge whose session is ended leaves a trace.
CREATE OR REPLACE FUNCTION scd._begin_attempt(given text, path name[]) RETURNS int
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  label text;
  started timestamptz;
  number int := abs(hashtext(gen_random_uuid()::text) / 2);
BEGIN
  PERFORM scd._hold_release();
  label := (scd._lookup(given, path)).dimension;
  IF EXISTS (SELECT FROM scd._attempt WHERE dimension = label) THEN
    FOR started IN
      DELETE FROM scd._attempt
      WHERE dimension = label AND attempt IN (SELECT attempt FROM scd._unfinished WHERE dimension = label)
      RETURNING started_at
    LOOP
      PERFORM scd._log_failure(given, path, started, '57P01', format('a merge of dimension %s did not finish', label),
                               'Its session was ended, and nothing of it was kept.', 'The server''s log has the cause.');
    END LOOP;
  END IF;
  INSERT INTO scd._attempt VALUES (label, number, pg_backend_pid(), clock_timestamp());
  RETURN number;
EXCEPTION WHEN OTHERS THEN
  -- The merge meets the same obstacle, and reports it.
  RETURN NULL;
END $$;
COMMENT ON FUNCTION scd._begin_attempt IS 'Internal: notes that a merge is about to begin, and returns the note''s number.';
