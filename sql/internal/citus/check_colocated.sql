CREATE OR REPLACE FUNCTION scd._check_colocated(label text, relation regclass, by_column text, home regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  p record;
  beside text := CASE WHEN home <> relation THEN format(', colocate_with => %L', home) END;
BEGIN
  SELECT relkind IN ('r', 'p') AND relpersistence <> 't' AS is_table, partmethod, repmodel, colocationid,
         column_to_column_name(logicalrelid, partkey) AS spread_by INTO p
  FROM pg_class LEFT JOIN pg_dist_partition ON logicalrelid = oid WHERE oid = relation;
  IF p.partmethod = 'h' AND p.spread_by = by_column
     AND p.colocationid = (SELECT colocationid FROM pg_dist_partition WHERE logicalrelid = home) THEN
    -- A statement would run on only one of a shard's copies.
    IF p.repmodel <> 's' THEN
      PERFORM scd._raise('0A000', format('the shards of %s have several copies, which dimension %s cannot keep alike', relation, label), NULL,
                         'Distribute it with citus.shard_replication_factor = 1.');
    END IF;
    RETURN;
  END IF;
  PERFORM scd._raise('55000', format('%s is not colocated with dimension %s', relation, label),
                     format('It must be distributed by %I, so that all rows of a key lie on one node.', by_column),
                     CASE WHEN NOT p.is_table THEN 'Load its rows into a distributed table, and name that instead.'
                          WHEN p.partmethod = 'h' THEN
                            format('Run SELECT alter_distributed_table(%L%s%s).', relation,
                                   CASE WHEN p.spread_by <> by_column THEN format(', distribution_column => %L', by_column) END, beside)
                          ELSE format('Run SELECT %screate_distributed_table(%L, %L%s).',
                                      CASE WHEN p.partmethod IS NOT NULL THEN format('undistribute_table(%L), ', relation) END,
                                      relation, by_column, beside) END);
END $$;

COMMENT ON FUNCTION scd._check_colocated IS 'Internal: refuses a table whose rows do not lie with those of the same key in another.';
