CREATE OR REPLACE FUNCTION scd._end_run(label text, run bigint, at timestamptz, started timestamptz, first_load boolean,
                                        rows_read bigint, inserted bigint, updated bigint, deleted bigint,
                                        rejected bigint, corrected bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  ledger_size bigint := pg_table_size(scd._relation(r.schema_name, scd._beside('_scd_', r.table_name)));
  table_size numeric := (SELECT coalesce(sum(pg_table_size(relid)), pg_table_size(t))
                         FROM scd._relation(r.schema_name, r.table_name) t LEFT JOIN pg_partition_tree(t) ON true GROUP BY t);
  -- A ledger has each version once as it is, and the smallest tables are all overhead.
  outgrown boolean := ledger_size > greatest(2 * table_size, 262144);
BEGIN
  IF outgrown AND NOT (SELECT warned_of_size FROM scd._progress WHERE dimension = label) THEN
    PERFORM scd._raise('01000', format('the ledger of dimension %s has outgrown its table', label),
                       format('It has %s, and the table %s.', pg_size_pretty(ledger_size), pg_size_pretty(table_size)),
                       'Declare retain, or call scd.prune. If effective_at moves on rows that did not change, each of them is remembered.');
  END IF;
  PERFORM scd._end_change(label, run, 'merge', at, inserted + updated > 0, first_load AND inserted > 0);
  UPDATE scd._progress
  SET last_run_time = greatest(last_run_time, at), filled = filled OR inserted > 0, warned_of_size = outgrown
  WHERE dimension = label;
  INSERT INTO scd.run (run_id, dimension, status, run_time, rows_read, inserted, updated, deleted, rejected, corrected, started_at, elapsed)
  VALUES (run, label, 'succeeded', at, rows_read, inserted, updated, deleted, rejected, corrected, started, clock_timestamp() - started);
END $$;

COMMENT ON FUNCTION scd._end_run IS 'Internal: logs a merge.';
