-- Called first in the merge's transaction, so the note goes only if that commits.
CREATE OR REPLACE FUNCTION scd._end_attempt(number int) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('pgscd attempt'), number);
  PERFORM scd._hold_release();
  DELETE FROM scd._attempt WHERE attempt = number;
END $$;
COMMENT ON FUNCTION scd._end_attempt IS 'Internal: removes the note that a merge has begun.';
