-- Read through the parent, a partition needs no rights of its own, and its rows can move. Its bounds keep the others unread.
CREATE OR REPLACE FUNCTION scd._in_partition(partition oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT concat_ws(' AND ', 'f.tableoid = ' || partition, pg_get_partition_constraintdef(partition))
$$;
COMMENT ON FUNCTION scd._in_partition IS 'Internal: SQL for whether a fact f lies in a partition.';
