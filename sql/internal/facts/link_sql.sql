-- The pieces of SQL with which the n-th link of a fact table takes part in its one statement.
CREATE OR REPLACE FUNCTION scd._link_sql(link scd._all_links, fact regclass, n bigint, path name[]) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = link.dimension);
  surrogate record := scd._fact_column(fact, link.surrogate);
  last_run bigint := (SELECT max(run_id) FROM scd._change WHERE dimension = link.dimension);
  arguments jsonb;
  pieces jsonb;
  required boolean;
  column_default text;
BEGIN
  PERFORM scd._check_link(link, fact);
  SELECT attnotnull, pg_get_expr(adbin, adrelid) INTO required, column_default
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid = fact AND attname = link.surrogate;
  -- Only a constant tells a new fact.
  column_default := CASE WHEN column_default ~ '^\(?(\d+|''[^'']*''::[a-z ]+)\)?(::[a-z ]+)?$' THEN column_default END;
  arguments := jsonb_build_object('version', 'v' || n, 'occurred_at', 'f._at_' || n, 'seen_run', coalesce(link.seen_run, 0))
    || (SELECT jsonb_object_agg('key_' || i, format('f._key_%s_%s', n, i)) FROM generate_subscripts(link.key, 1) i);
  pieces := scd._perform(r, 'lookup', arguments, path);
  RETURN pieces || jsonb_build_object(
    'n', n, 'dimension', link.dimension, 'surrogate', link.surrogate, 'infer', link.infer, 'arguments', arguments, 'last_run', last_run,
    'key_names', array_to_string(link.key, ', '),
    'key', (SELECT string_agg(format('f._key_%s_%s', n, i), ', ' ORDER BY i) FROM generate_subscripts(link.key, 1) i),
    'columns', (SELECT string_agg(format('f.%I AS _key_%s_%s, ', link.key[i], n, i), '' ORDER BY i) FROM generate_subscripts(link.key, 1) i)
               || format('%s AS _at_%s, f.%s AS _has_%2$s', scd._fact_time(r, fact, link.occurred_at), n, surrogate.quoted),
    'wanted', format('coalesce(v%s._surrogate, %s)::%s', n,
                     coalesce(pieces ->> 'unknown', CASE WHEN required THEN 'f._has_' || n ELSE 'NULL' END), regexp_replace(surrogate.type, '\(.*\)', '')),
    'is_new', format('(f._has_%s IS NULL%s)%s', n, format(' OR f._has_%s = ', n) || column_default,
                     CASE WHEN pieces ->> 'unknown' IS NULL AND column_default IS NULL THEN format(' AND NOT %s', pieces ->> 'no_key') END),
    -- A fact that gets the unknown member shows by that that it was warned of.
    'remembers', pieces ->> 'unknown' IS NULL OR column_default IS NOT NULL,
    -- The journal must have every write since the facts were last keyed.
    'incremental', link.append_only AND (column_default IS NOT NULL OR NOT required)
                   AND EXISTS (SELECT FROM scd._change WHERE dimension = link.dimension AND run_id = link.seen_run)
                   AND NOT EXISTS (SELECT FROM scd._change WHERE dimension = link.dimension AND run_id > link.seen_run AND first_load)
                   AND (SELECT undo_from <= link.seen_run FROM scd._progress WHERE dimension = link.dimension));
END $$;
COMMENT ON FUNCTION scd._link_sql IS 'Internal: SQL that finds the versions for one link of a fact table.';
