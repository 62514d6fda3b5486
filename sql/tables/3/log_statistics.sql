-- Rejected rows and error texts can hold values that are erased later, and a dimension's owner cannot
-- analyze these tables. So they get no statistics. ANALYZE keeps old ones unless it finds a row.
DO $$
DECLARE
  runs scd._all_runs[];
  rejects scd._all_rejects[];
BEGIN
  IF EXISTS (SELECT FROM pg_stats WHERE schemaname = 'scd' AND tablename = '_all_rejects') THEN
    WITH taken AS (DELETE FROM scd._all_rejects r RETURNING r) SELECT array_agg(r) INTO rejects FROM taken;
    INSERT INTO scd._all_rejects SELECT 0, dimension, '', '{}' FROM scd._registry LIMIT 1;
    ANALYZE scd._all_rejects (source_row);
    DELETE FROM scd._all_rejects;
    INSERT INTO scd._all_rejects SELECT * FROM unnest(rejects);
  END IF;
  IF EXISTS (SELECT FROM pg_stats WHERE schemaname = 'scd' AND tablename = '_all_runs') THEN
    runs := ARRAY(SELECT r FROM scd._all_runs r WHERE error IS NOT NULL);
    UPDATE scd._all_runs SET error = NULL WHERE error IS NOT NULL;
    ANALYZE scd._all_runs (error);
    UPDATE scd._all_runs r SET error = kept.error FROM unnest(runs) kept WHERE kept.run_id = r.run_id;
  END IF;
END
$$;
ALTER TABLE scd._all_rejects ALTER source_row SET STATISTICS 0;
ALTER TABLE scd._all_runs ALTER error SET STATISTICS 0;
