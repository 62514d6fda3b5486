-- A shard has no sequence. Each statement is given a higher scd.entry to count up from.
CREATE OR REPLACE FUNCTION scd._number_on_shards(ledger regclass) RETURNS bigint
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._execute(format('ALTER TABLE %1$s ALTER _id DROP IDENTITY IF EXISTS; ALTER TABLE %1$s ALTER _id SET DEFAULT %2$s', ledger,
                             $default$set_config('scd.entry', (current_setting('scd.entry')::bigint + 1)::text, true)::bigint$default$))
$$;
COMMENT ON FUNCTION scd._number_on_shards IS 'Internal: readies a ledger to be distributed.';
