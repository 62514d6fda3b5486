-- Rows below the mark are skipped. Where there is a doubted mark instead, all are read, to see if skipping lost any.
CREATE OR REPLACE FUNCTION scd._open_mark(label text, column_name text, run_time timestamptz,
                                          OUT mark text, OUT doubted_mark text, OUT source_updates bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  p scd._progress := (SELECT x FROM scd._progress x WHERE dimension = label);
  source regclass := (SELECT scd._relation(source_schema, source_name) FROM scd._registry WHERE dimension = label);
  relations oid[] := ARRAY(SELECT scd._source_relations(source));
  life text;
  part regclass;
  renewed boolean;
BEGIN
  SELECT encode(sha256(convert_to(string_agg(
           concat_ws(' ', relation, pg_relation_filenode(relation), (SELECT ev_action FROM pg_rewrite
                                                                     WHERE ev_class = relation AND rulename = '_RETURN')),
           ',' ORDER BY relation), 'UTF8')), 'hex'),
         -- A count that was reset, by hand or by a crash, may hide updates.
         hashtextextended(concat_ws(' ', sum(pg_stat_get_tuples_updated(relation) + pg_stat_get_xact_tuples_updated(relation)),
                                    extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()),
                                    (SELECT extract(epoch FROM stats_reset) FROM pg_stat_database WHERE datname = current_database())), 0)
  INTO life, source_updates
  FROM unnest(relations || scd._sequence_of(source, column_name)::oid) relation;
  -- A table that this transaction created or truncated keeps its file when it is truncated again.
  renewed := life IS DISTINCT FROM p.source_life
    OR p.marked_by = pg_current_xact_id()
       AND EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'AccessExclusiveLock' AND relation = ANY (relations));
  -- A table that was emptied by DELETE and loaded again has only rows that are newer than the mark.
  FOR part IN SELECT oid FROM pg_class
              WHERE oid = ANY (relations) AND relkind IN ('r', 'p', 'm') AND (oid = source OR NOT relispartition)
                AND scd._may_select(oid) AND NOT row_security_active(oid)
  LOOP
    EXIT WHEN renewed OR p.unseen_from IS NULL;
    EXECUTE format('SELECT EXISTS (TABLE %1$s) AND NOT EXISTS (SELECT FROM %1$s WHERE age(xmin) > age($1))', part)
    INTO renewed USING p.unseen_from::xid;
  END LOOP;
  mark := coalesce(p.mark, '');
  doubted_mark := '';
  IF renewed THEN
    PERFORM scd._forget_mark(label);
    UPDATE scd._progress SET source_life = life WHERE dimension = label;
    mark := '';
  -- An update leaves a row's identity or default as it was.
  ELSIF mark <> '' AND (run_time < p.fully_read_at + interval '24 hours') IS NOT TRUE
        AND (source_updates IS DISTINCT FROM p.source_updates OR NOT scd._trusts_mark(source, column_name, mark)) THEN
    doubted_mark := mark;
    mark := '';
  END IF;
END $$;
COMMENT ON FUNCTION scd._open_mark IS 'Internal: from which value of incremental_by a merge must read its source.';
