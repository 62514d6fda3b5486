CREATE OR REPLACE FUNCTION scd._check_link(link scd._all_links, fact regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = link.dimension);
  target regclass := scd._relation(r.schema_name, r.table_name);
  t pg_class := (SELECT c FROM pg_class c WHERE oid = fact);
  surrogate pg_attribute := (SELECT a FROM pg_attribute a WHERE attrelid = fact AND attname = link.surrogate);
  distributed boolean := r.distribute_by IS NOT NULL;
  pair record;
BEGIN
  PERFORM scd._check_objects(r, false);
  IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
    distributed := distributed OR EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = fact);
  END IF;
  IF NOT pg_has_role(t.relowner, 'USAGE') THEN
    PERFORM scd._raise('42501', format('must be owner of fact table %s', fact), NULL, format('Ask role %s.', t.relowner::regrole));
  ELSIF t.relkind NOT IN ('r', 'p') OR t.relpersistence = 't'
        OR EXISTS (SELECT FROM scd._registry WHERE declared AND (schema_name, table_name) = (link.fact_schema, link.fact_name)) THEN
    PERFORM scd._raise('22023', format('%s cannot be a fact table', fact), NULL, 'Name a permanent table that is not a dimension.');
  ELSIF distributed THEN
    PERFORM scd._raise('0A000', format('a link cannot join %s and dimension %s, since one of them is distributed', fact, r.dimension), NULL,
                       'Call scd.assign_keys for it after each merge or refresh.');
  ELSIF NOT scd._may_select(target) THEN
    PERFORM scd._raise('42501', format('permission denied for dimension %s', r.dimension), NULL,
                       format('Its owner can run SELECT scd.grant_read(%L, %L).', r.dimension, current_user));
  ELSIF NOT r.settled -> 'service' ? 'surrogate' THEN
    PERFORM scd._raise('22023', format('dimension %s has no surrogate key', r.dimension), 'Facts have nothing to point at.',
                       'Add a column for one, and name it in columns => ''{"surrogate": ...}''.');
  ELSIF cardinality(link.key) <> cardinality(r.key) THEN
    PERFORM scd._raise('22023', format('key does not match the key of dimension %s', r.dimension), NULL,
                       format('Link %s with its columns for (%s), in that order.', fact, array_to_string(r.key, ', ')));
  ELSIF link.surrogate = ANY (link.key || link.occurred_at) OR surrogate.attgenerated <> '' OR surrogate.attidentity <> '' THEN
    PERFORM scd._raise('22023', format('column "%s" of fact table %s cannot take surrogate keys', link.surrogate, fact), NULL,
                       'Name a column of its own, which is neither generated nor part of the key.');
  ELSIF link.append_only AND surrogate.attnotnull AND NOT surrogate.atthasdef THEN
    PERFORM scd._raise('22023', format('append_only cannot tell the new facts of %s', fact),
                       format('Column "%s" is NOT NULL and has no default.', link.surrogate), 'Let it be NULL, or give it a default such as -1.');
  END IF;
  PERFORM scd._may_merge(r.dimension) WHERE link.infer;
  PERFORM scd._fact_time(r, fact, link.occurred_at);
  -- Types fit if they are one type, or both numbers or both text.
  FOR pair IN
    SELECT f.quoted, f.type, d.name, d.base_type
    FROM unnest(link.key || link.surrogate, scd._key_columns(r) || (r.settled #>> '{service,surrogate}')) n (own, theirs)
    CROSS JOIN scd._fact_column(fact, own) f JOIN scd._columns(target) d ON d.name = theirs
    JOIN pg_type ft ON ft.oid = f.type::regtype JOIN pg_type dt ON dt.oid = d.base_type::regtype
    WHERE ft.oid <> dt.oid AND NOT (ft.typcategory = dt.typcategory AND dt.typcategory IN ('N', 'S', 'D') AND ft.typname !~ '^(float|money)')
  LOOP
    PERFORM scd._raise('42804', format('column %s of fact table %s is of type %s', pair.quoted, fact, pair.type),
                       format('Column "%s" of dimension %s is of type %s.', pair.name, r.dimension, pair.base_type), 'Give it that type.');
  END LOOP;
END $$;
COMMENT ON FUNCTION scd._check_link IS 'Internal: refuses a link whose tables, columns or types do not fit.';
