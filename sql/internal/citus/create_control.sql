CREATE OR REPLACE FUNCTION scd._create_control(r scd._registry, by_column text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  target regclass := scd._relation(r.schema_name, r.table_name);
  control text := format('%I.%I', r.schema_name, scd._beside('_scdrun_', r.table_name));
  starts int[] := ARRAY(SELECT shardminvalue::int FROM pg_dist_shard WHERE logicalrelid = target ORDER BY 1);
  c record;
BEGIN
  IF scd._owner(r.schema_name, scd._beside('_scdrun_', r.table_name)) = scd._owner(r.schema_name, r.table_name)
     AND scd._covers_shards(to_regclass(control), target) THEN
    RETURN;
  END IF;
  SELECT format_type(atttypid, -1) AS type, ' COLLATE ' || nullif(attcollation, 0)::regcollation AS collation,
         CASE WHEN typcategory IN ('N', 'S') THEN 'n::text'
              WHEN atttypid = 'uuid'::regtype THEN 'md5(n::text)'
              WHEN atttypid IN ('date'::regtype, 'timestamp'::regtype, 'timestamptz'::regtype) THEN '(date ''2000-01-01'' + n)' END AS candidate
  INTO c FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = target AND attname = by_column;
  IF c.candidate IS NULL THEN
    PERFORM scd._raise('0A000', format('dimension %s cannot be distributed by a column of type %s', r.dimension, c.type), NULL,
                       'Choose a number, a string, a uuid, a date or a timestamp.');
  END IF;
  IF to_regclass(control) IS NOT NULL THEN
    EXECUTE 'DROP TABLE ' || control;
  END IF;
  EXECUTE format('CREATE TABLE %s (sample %s%s PRIMARY KEY, hash integer NOT NULL)', control, c.type, c.collation);
  PERFORM scd._make_private(control::regclass);
  EXECUTE format('COMMENT ON TABLE %s IS %L', control, 'Kept by pgscd: one row beside each shard of the dimension. Do not edit.');
  EXECUTE format('ALTER TABLE %s OWNER TO %s', control, scd._owner(r.schema_name, r.table_name)::regrole);
  PERFORM create_distributed_table(control, 'sample', colocate_with => target::text);
  -- A hash cannot be turned back into a value, so values are tried until each shard has one.
  EXECUTE format('INSERT INTO %s SELECT DISTINCT ON (width_bucket(hash, %L::int[])) sample, hash
                  FROM generate_series(1, 32767) n, CAST(%s AS %s) sample, worker_hash(sample) hash',
                 control, starts, c.candidate, c.type);
  IF NOT scd._covers_shards(control::regclass, target) THEN
    PERFORM scd._raise('0A000', format('a shard of dimension %s is too narrow to be reached', r.dimension),
                       'A shard that isolates one tenant is.', 'Distribute the source evenly, with alter_distributed_table.');
  END IF;
END $$;

COMMENT ON FUNCTION scd._create_control IS 'Internal: creates the table through which a plan reaches each shard of a dimension.';
