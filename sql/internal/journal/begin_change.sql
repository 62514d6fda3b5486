CREATE OR REPLACE FUNCTION scd._begin_change(label text, OUT run bigint, OUT run_time timestamptz, OUT journaled boolean,
                                             OUT triggers text, OUT first_run text, OUT first_at timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  target regclass := scd._relation(r.schema_name, r.table_name);
BEGIN
  PERFORM scd._check_sees_all(label, target);
  -- Higher than any run's, until a number is drawn.
  run := 9223372036854775807;
  run_time := clock_timestamp();
  journaled := r.undo_for > '0';
  -- A key that has no entry in the ledger came with the first load.
  SELECT concat(max(c.run_id)), coalesce(max(c.run_time), '-infinity') INTO first_run, first_at
  FROM (SELECT * FROM scd._journaled WHERE dimension = label AND first_load ORDER BY dimension, run_id DESC LIMIT 1) c;
  SELECT coalesce(string_agg(DISTINCT quote_ident(tgname), ', '), '') INTO triggers
  FROM pg_trigger
  WHERE tgrelid = ANY (target::oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(target)))
    AND NOT tgisinternal AND tgenabled <> 'D' AND tgtype & 20 <> 0; -- on INSERT or UPDATE
END $$;

COMMENT ON FUNCTION scd._begin_change IS 'Internal: what every write to a dimension must know first.';
