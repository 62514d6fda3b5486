-- The next transaction may wait for another writer, and must then see what that wrote.
CREATE OR REPLACE PROCEDURE scd._commit(commits boolean)
LANGUAGE plpgsql AS $$
BEGIN
  IF commits THEN
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  END IF;
END $$;
COMMENT ON PROCEDURE scd._commit IS 'Internal: ends one transaction of a procedure, unless it runs within its caller''s.';
