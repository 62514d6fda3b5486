-- No setting says whether a procedure may commit. Inside an exception block a commit always fails, and fails in
-- other words where none is allowed at all. Those words are in the server's language, so a function is asked for them.
CREATE OR REPLACE FUNCTION scd._commit_refusal() RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  COMMIT;
EXCEPTION WHEN invalid_transaction_termination THEN
  RETURN SQLERRM;
END $$;
COMMENT ON FUNCTION scd._commit_refusal IS 'Internal: what the server says of a commit inside a transaction block.';

CREATE OR REPLACE PROCEDURE scd._can_commit(INOUT commits boolean)
LANGUAGE plpgsql AS $$
BEGIN
  COMMIT;
EXCEPTION WHEN invalid_transaction_termination THEN
  commits := SQLERRM OPERATOR(pg_catalog.<>) scd._commit_refusal();
END $$;
COMMENT ON PROCEDURE scd._can_commit IS 'Internal: whether the calling procedure runs outside a transaction block.';
