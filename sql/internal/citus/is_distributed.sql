CREATE OR REPLACE FUNCTION scd._is_distributed(relation regclass) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
    RETURN false;
  END IF;
  RETURN EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = relation);
END $$;
COMMENT ON FUNCTION scd._is_distributed IS 'Internal: whether Citus keeps a table.';
