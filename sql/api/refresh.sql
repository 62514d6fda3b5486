CREATE OR REPLACE PROCEDURE scd.refresh(names text[] DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
  CALL scd._refresh(names, pg_catalog.clock_timestamp(), false);
END $$;
COMMENT ON PROCEDURE scd.refresh IS 'Merges dimensions in order, then keys the facts that are linked to them. NULL means all that the role owns.';
