-- Citus cannot push down a plan's statements, but it does push down a function call. So each shard's row of the
-- control table is handed to the function of that name, which puts the shard's own tables into the statement.
-- It has no SET clause, since it passes on the plan's own settings.
CREATE OR REPLACE FUNCTION scd._on_shards(label text, action text, pattern text DEFAULT '', tables text[] DEFAULT '{}',
                                          arguments text[] DEFAULT '{}')
RETURNS SETOF jsonb
LANGUAGE plpgsql AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  control regclass := scd._relation(r.schema_name, scd._beside('_scdrun_', r.table_name));
  named text := format('%I.%I', r.schema_name, scd._beside('_scdrun_', r.table_name));
  held boolean := coalesce(current_setting('scd.shards_held', true) = control::oid::text, false);
  request jsonb;
BEGIN
  IF action = 'leave' AND NOT held THEN
    RETURN;
  ELSIF action <> 'rows' AND NOT held THEN
    -- Citus commits in two phases only what it knows to be written. This also waits for a commit that is in doubt.
    EXECUTE format('UPDATE %s SET hash = hash', named);
    PERFORM set_config('scd.shards_held', control::oid::text, true);
  END IF;

  -- Names are found here: a worker that opened a distributed table could wait for this transaction's own lock on it.
  SELECT jsonb_build_object('starts', array_agg(low ORDER BY low),
                            'shards', jsonb_agg(jsonb_build_object('suffix', suffix, 'names', ARRAY[low, high, place, total]::text[] || names) ORDER BY low))
  INTO request
  FROM (SELECT shardminvalue::int AS low, shardmaxvalue::int AS high, format('_%s_%s', shardid, pg_backend_pid()) AS suffix,
               row_number() OVER (ORDER BY shardminvalue::int) - 1 AS place, count(*) OVER () AS total
        FROM pg_dist_shard WHERE logicalrelid = control) s,
       LATERAL (SELECT ARRAY(
         SELECT CASE WHEN starts_with(t.name, 'pg_temp.') THEN format('%I.%I', r.schema_name, substr(t.name, 9) || suffix)
                     ELSE (SELECT shard_name(logicalrelid, shardid, false) FROM pg_dist_shard
                           WHERE logicalrelid = to_regclass(t.name) AND shardminvalue = low::text) END
         FROM unnest(tables) WITH ORDINALITY t (name, position) ORDER BY position)) n (names);

  RETURN QUERY EXECUTE format('SELECT %1$s(hash, $1) FROM %1$s', named)
  USING request || jsonb_build_object(
    'action', action, 'pattern', pattern, 'arguments', arguments, 'schema', r.schema_name,
    'settings', (SELECT jsonb_object_agg(name, current_setting(name)) FROM scd._plan_settings() name)
                || jsonb_build_object('scd.entry', (extract(epoch FROM clock_timestamp()) * 1e9)::bigint));
END $$;

COMMENT ON FUNCTION scd._on_shards IS 'Internal: runs one step of a plan on every shard of a distributed dimension.';
