-- A snapshot that is older than a rewrite sees an empty table, and one older than any ALTER the old columns.
CREATE OR REPLACE FUNCTION scd._check_snapshot(label text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  snapshot_end xid8 := pg_snapshot_xmax(pg_current_snapshot());
  changed text;
BEGIN
  IF current_setting('transaction_isolation') NOT IN ('repeatable read', 'serializable') THEN
    RETURN;
  END IF;
  SELECT min(relation::regclass::text) INTO changed
  FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
  WHERE pid = pg_backend_pid() AND locktype = 'relation' AND relation >= 16384 AND c.relkind IS DISTINCT FROM 'i'
    AND CASE WHEN c.oid IS NULL THEN has_table_privilege(relation, 'SELECT') IS NOT NULL
             ELSE c.relfilenode <> pg_relation_filenode(c.oid)
                  OR has_column_privilege(c.oid, (c.relnatts + 1)::smallint, 'SELECT') IS NOT NULL
                  OR EXISTS (SELECT FROM pg_attribute a
                             WHERE attrelid = c.oid AND a.xmax <> '0'
                               AND pg_xact_status(greatest(snapshot_end::text::bigint + age(snapshot_end::xid) - age(a.xmax),
                                                           3)::text::xid8) = 'committed') END;
  IF changed IS NOT NULL THEN
    PERFORM scd._raise('40001', format('a table that dimension %s needs was changed during this transaction', label),
                       format('%s was altered, emptied or created anew.', changed), 'Run the transaction again.');
  END IF;
END $$;

COMMENT ON FUNCTION scd._check_snapshot IS 'Internal: refuses if a locked table is not as the transaction''s snapshot shows it.';
