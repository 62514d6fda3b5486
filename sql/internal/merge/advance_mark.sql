-- Called after the source's highest mark was read, and before its rows are. A transaction that may
-- yet commit a lower mark is running now, so that mark is safe once all that run now have ended.
CREATE OR REPLACE FUNCTION scd._advance_mark(label text, highest text, run_time timestamptz, reads_all boolean, updates bigint)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  p scd._progress := (SELECT x FROM scd._progress x WHERE dimension = label);
  -- Else the rows are read as they were before the transactions were listed.
  fresh boolean := current_setting('transaction_isolation') NOT IN ('repeatable read', 'serializable');
  running text[];
  prepared text[];
  -- Stands for this transaction's snapshot, which is blind even to writers that have ended since.
  blind text[] := CASE WHEN NOT fresh THEN ARRAY['snapshot ' || pg_current_xact_id()] END;
  ripe boolean;
BEGIN
  -- pg_locks shows every role's transactions, also those that have written nothing yet.
  running := ARRAY(SELECT pid || ':' || virtualxid FROM pg_locks
                   WHERE locktype = 'virtualxid' AND granted AND pid <> pg_backend_pid());
  PERFORM pg_stat_clear_snapshot();
  running := ARRAY(SELECT t FROM unnest(running) t
                   WHERE NOT EXISTS (SELECT FROM pg_stat_activity
                                     WHERE pid = split_part(t, ':', 1)::int
                                       AND (datname IS DISTINCT FROM current_database() OR usesysid IS NULL)));
  prepared := ARRAY(SELECT transaction::text FROM pg_prepared_xacts WHERE database = current_database());

  IF p.next_mark IS NOT NULL THEN
    ripe := NOT EXISTS (SELECT FROM unnest(p.awaited) a WHERE a !~ '^snapshot' OR a = ANY (blind));
    -- An awaited transaction that is gone may have been prepared, under another name.
    p.awaited := ARRAY(SELECT t FROM unnest(running || prepared) t
                       WHERE t = ANY (p.awaited)
                          OR t = ANY (prepared) AND EXISTS (SELECT FROM unnest(p.awaited) a WHERE a ~ ':')) || blind;
    IF ripe OR p.awaited = '{}' THEN
      p.mark := p.next_mark;
      p.next_mark := NULL;
    END IF;
  END IF;
  IF p.next_mark IS NULL AND highest <> '' THEN
    p.awaited := running || prepared || blind;
    IF p.awaited = '{}' THEN
      p.mark := highest;
    ELSE
      p.next_mark := highest;
    END IF;
  END IF;
  UPDATE scd._progress
  SET mark = p.mark, next_mark = p.next_mark, awaited = p.awaited, marked_by = pg_current_xact_id(),
      unseen_from = greatest(pg_snapshot_xmax(pg_current_snapshot()), (pg_current_xact_id()::text::numeric + 1)::text::xid8),
      fully_read_at = CASE WHEN reads_all THEN run_time ELSE fully_read_at END,
      source_updates = CASE WHEN reads_all THEN updates ELSE source_updates END
  WHERE dimension = label;
END $$;

COMMENT ON FUNCTION scd._advance_mark IS 'Internal: moves the mark of incremental_by as far as is safe for later merges.';
