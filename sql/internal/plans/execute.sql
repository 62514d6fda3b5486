-- Passed as a value, a statement is not read by any driver. It runs with the caller's own rights.
CREATE OR REPLACE FUNCTION scd._execute(statement text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
  written bigint;
BEGIN
  EXECUTE statement;
  GET DIAGNOSTICS written = ROW_COUNT;
  RETURN written;
END $$;

COMMENT ON FUNCTION scd._execute IS 'Internal: runs one step of a plan, and returns its row count.';
