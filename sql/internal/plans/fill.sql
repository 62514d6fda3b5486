-- A table that is dropped stays locked until commit, so a transaction's merges share theirs.
CREATE OR REPLACE FUNCTION scd._fill(work_table text, query text) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  IF pg_catalog.to_regclass(work_table) IS NULL THEN
    RETURN scd._execute(pg_catalog.format(E'CREATE TEMP TABLE %s ON COMMIT DROP AS\n%s', work_table, query));
  END IF;
  EXECUTE 'TRUNCATE ' || work_table;
  RETURN scd._execute(pg_catalog.format(E'INSERT INTO %s\n%s', work_table, query));
END $$;

COMMENT ON FUNCTION scd._fill IS 'Internal: puts a query''s rows, and no others, in a work table.';
