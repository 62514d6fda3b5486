-- The pieces of SQL with which the n-th link of a fact table takes part in its one statement. The engine gives those
-- of the dimension. A link that no role made is a call of scd.assign_keys.
CREATE OR REPLACE FUNCTION scd._link_sql(link scd._all_links, n bigint, path name[]) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = link.dimension);
  fact regclass := link.fact_oid;
  target regclass := scd._relation(r.schema_name, r.table_name);
  surrogate record := scd._fact_column(fact, link.surrogate);
  -- Only a constant tells a new fact.
  column_default text := CASE WHEN surrogate.default_value ~ '^\(?(\d+|''[^'']*''::[a-z ]+)\)?(::[a-z ]+)?$' THEN surrogate.default_value END;
  key text[] := ARRAY(SELECT format('_key_%s_%s', i, n) FROM generate_subscripts(link.key, 1) i);
  no_key text := format('num_nulls(f.%s) > 0', array_to_string(key, ', f.'));
  last_run bigint := (SELECT max(run_id) FROM scd._change WHERE dimension = link.dimension);
  pieces jsonb := scd._perform(r, 'lookup', jsonb_build_object('link', n, 'seen_run', coalesce(link.seen_run, 0)), path);
  hidden regclass := (SELECT min(t) FROM unnest(ARRAY[target, fact]::oid[]) t WHERE row_security_active(t));
BEGIN
  IF hidden IS NOT NULL THEN
    PERFORM scd._raise('42501', format('row security hides part of %s', hidden), 'Keying must see every fact and every version.',
                       'Call this as a role that its policies do not bind, such as one with BYPASSRLS.');
  END IF;
  RETURN pieces || to_jsonb(scd._fact_time(r, fact, link.occurred_at, 'f._time_' || n)) || (
    SELECT jsonb_build_object('columns', string_agg(format('f.%I AS %s', own, alias), ', '), 'aliases', string_agg(alias, ', '),
                              -- Arrays are equal where both hold NULL, and can be hashed.
                              'same_values', string_agg(format('ARRAY[f.%I] = ARRAY[k.%s]', own, alias), ' AND '))
    FROM unnest(link.key || link.surrogate || link.occurred_at, key || ('_has_' || n) || ('_time_' || n)) c (own, alias) WHERE own IS NOT NULL
  ) || jsonb_build_object(
    'n', n, 'dimension', link.dimension, 'history', r.type = 2, 'surrogate', link.surrogate, 'infer', link.infer, 'linked', link.linked_by IS NOT NULL,
    'key_names', array_to_string(link.key, ', '), 'fact_key', 'f.' || array_to_string(key, ', f.'), 'no_key', no_key,
    'no_time', CASE r.type WHEN 2 THEN format('f._first_%s IS NULL', n) ELSE 'false' END,
    'takes_first', scd._early_facts(link.early_facts, r.on_missing, link.usual_early_facts) = 'first',
    'stays', pieces ->> 'unknown' IS NULL AND (surrogate.required OR link.linked_by IS NULL),
    'versions_stored', (SELECT sum(greatest(reltuples, pg_relation_size(oid) / 200)) FROM pg_class WHERE oid IN (SELECT scd._source_relations(target))),
    'surrogate_column', (SELECT to_jsonb(c) FROM scd._columns(target) c WHERE name = r.settled #>> '{service,surrogate}'),
    -- The key's index serves only values that compare as the dimension's own do.
    'indexed', (SELECT bool_and(f.type::regtype = d.base_type::regtype OR ARRAY[f.type, d.base_type]::regtype[] <@ '{smallint,integer,bigint}'
                                OR ARRAY[f.type, d.base_type]::regtype[] <@ '{text,varchar}')
                FROM unnest(link.key, scd._key_columns(r)) c (own, theirs), scd._fact_column(fact, own) f, scd._columns(target) d WHERE d.name = theirs),
    'shards', CASE WHEN r.distribute_by IS NOT NULL
                   THEN ARRAY[scd._quoted(fact), scd._quoted(target), scd._quoted(scd._relation(r.schema_name, scd._beside('_scd_', r.table_name)))] END,
    -- A fact that gets the unknown member shows by that that it was warned of.
    'warns_if_unchanged', link.linked_by IS NULL OR pieces ->> 'unknown' IS NULL OR column_default IS NOT NULL,
    'is_new', format('(f._has_%s IS NULL%s)%s', n, format(' OR f._has_%s = ', n) || column_default,
                     CASE WHEN pieces ->> 'unknown' IS NULL AND column_default IS NULL THEN ' AND NOT ' || no_key END),
    'last_run', last_run, 'seen_tables', link.seen_tables,
    -- The journal must have every write since the facts were last keyed.
    'incremental', link.append_only AND (column_default IS NOT NULL OR NOT surrogate.required) AND fact = ANY (link.seen_tables)
                   AND EXISTS (SELECT FROM scd._change WHERE dimension = link.dimension AND run_id = link.seen_run)
                   AND NOT EXISTS (SELECT FROM scd._change WHERE dimension = link.dimension AND run_id > link.seen_run AND first_load)
                   AND (SELECT undo_from <= link.seen_run FROM scd._progress WHERE dimension = link.dimension));
END $$;
COMMENT ON FUNCTION scd._link_sql IS 'Internal: SQL that finds the versions for one link of a fact table.';
