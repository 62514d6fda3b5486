CREATE OR REPLACE FUNCTION scd._rename_in_marks(ledger regclass, old_name text, new_name text) RETURNS bigint
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._execute(format('UPDATE %s SET _columns = array_replace(_columns, %2$L, %3$L) WHERE %2$L = ANY (_columns)', ledger, old_name, new_name))
$$;
COMMENT ON FUNCTION scd._rename_in_marks IS 'Internal: lets corrections and erasures follow a column to its new name.';
