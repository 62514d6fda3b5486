CREATE OR REPLACE FUNCTION scd._roll_back(given text, declared_in text, path name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM scd._raise('55000', format('changeset %s cannot be rolled back, since %s was declared before it, and not by this changelog', declared_in, dimension),
                     NULL, 'Give it a rollback block that declares what is to hold afterwards.')
  FROM scd._progress WHERE dimension = (scd._lookup(given, path)).dimension AND declared_in = ANY (redeclared_in);
  PERFORM scd._undefine(given, false, path);
END $$;
COMMENT ON FUNCTION scd._roll_back IS 'Internal: undefines a dimension, unless the changeset only changed its declaration.';
