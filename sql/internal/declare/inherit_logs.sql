-- A table that was renamed by hand is declared under a new name. An erasure must still reach what was logged of it.
CREATE OR REPLACE FUNCTION scd._inherit_logs(label text, target regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  former record;
BEGIN
  FOR former IN
    SELECT dimension, has_erased, scd._relation(schema_name, scd._beside('_scd_', table_name)) AS ledger
    FROM scd._progress JOIN scd._registry USING (dimension)
    WHERE table_oid = target AND home_oid = 'scd._all_progress'::regclass AND dimension <> label
  LOOP
    IF former.has_erased AND former.ledger IS NOT NULL THEN
      PERFORM scd._raise('55000', format('table %s was dimension %s, and its erasures were left behind', label, former.dimension),
                         format('They are in %s.', former.ledger),
                         concat_ws(' ', 'Run:', CASE WHEN t.relname <> table_name THEN format('ALTER TABLE %s RENAME TO %I;', former.ledger, kept) END,
                                   format('ALTER TABLE %I.%I SET SCHEMA %s;', schema_name, kept, t.relnamespace::regnamespace),
                                   format('DROP TABLE IF EXISTS %I.%I;', schema_name, scd._beside('_scdlog_', table_name))))
      FROM pg_class t, scd._beside('_scd_', t.relname) kept, scd._registry
      WHERE t.oid = target AND dimension = former.dimension;
    END IF;
    WITH moved AS (DELETE FROM scd.reject WHERE dimension = former.dimension RETURNING *)
    INSERT INTO scd._reject SELECT run_id, label, reason, source_row FROM moved;
    UPDATE scd.run SET error = scd._without_values(error, dimension)
    WHERE dimension = former.dimension AND error <> scd._without_values(error, dimension);
    UPDATE scd._progress SET table_oid = NULL WHERE dimension = former.dimension;
  END LOOP;
END $$;
COMMENT ON FUNCTION scd._inherit_logs IS 'Internal: gives a renamed table the rejected rows of its former name.';
