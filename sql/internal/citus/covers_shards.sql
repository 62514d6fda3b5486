CREATE OR REPLACE FUNCTION scd._covers_shards(control regclass, target regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  starts int[] := ARRAY(SELECT shardminvalue::int FROM pg_dist_shard WHERE logicalrelid = target ORDER BY 1);
  hashes int[];
BEGIN
  IF (SELECT count(*) <> 2 OR count(DISTINCT colocationid) <> 1 FROM pg_dist_partition WHERE logicalrelid IN (control, target)) THEN
    RETURN false;
  END IF;
  EXECUTE format('SELECT array_agg(hash) FROM %s', control) INTO hashes;
  RETURN (SELECT count(*) = cardinality(starts) AND count(DISTINCT width_bucket(hash, starts)) = count(*) FROM unnest(hashes) hash);
END $$;

COMMENT ON FUNCTION scd._covers_shards IS 'Internal: whether a control table has exactly one row beside each shard of a dimension.';
