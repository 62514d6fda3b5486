CREATE OR REPLACE FUNCTION scd._check_link(link scd._all_links, fact regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := scd._lookup(link.dimension, '{public}');
  target regclass := scd._relation(r.schema_name, r.table_name);
  ledger regclass := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  owner regrole := scd._owner(r.schema_name, r.table_name);
  t pg_class := (SELECT c FROM pg_class c WHERE oid = fact);
  surrogate record := scd._fact_column(fact, link.surrogate);
  pair record;
BEGIN
  PERFORM scd._check_objects(r, false);
  IF t.relkind NOT IN ('r', 'p') OR t.relpersistence = 't'
     OR EXISTS (SELECT FROM scd._registry WHERE declared AND (schema_name, table_name) = (link.fact_schema, link.fact_name)) THEN
    PERFORM scd._raise('22023', format('%s cannot be a fact table', fact), NULL, 'Name a permanent table that is not a dimension.');
  ELSIF r.distribute_by IS NOT NULL OR scd._is_distributed(fact) THEN
    PERFORM scd._raise('0A000', format('a link cannot join %s and dimension %s, since one of them is distributed', fact, r.dimension), NULL,
                       'Call scd.assign_keys for it after each merge or refresh.');
  ELSIF NOT scd._may_select(target) THEN
    PERFORM scd._raise('42501', format('permission denied for dimension %s', r.dimension), NULL,
                       format('Its owner can run SELECT scd.grant_read(%L, %L).', r.dimension, current_user));
  END IF;
  PERFORM scd._may_merge(r.dimension) WHERE link.infer;
  -- A link must not borrow the rights of whoever refreshes.
  IF NOT EXISTS (SELECT FROM unnest(ARRAY[t.relowner, to_regrole(quote_ident(link.linked_by))]) role
                 WHERE has_table_privilege(role, target, 'SELECT') AND (has_table_privilege(role, ledger, 'INSERT') OR NOT link.infer)) THEN
    PERFORM scd._raise('42501', format('role %s, which owns fact table %s, may not use dimension %s', t.relowner::regrole, fact, r.dimension), NULL,
                       format('Unlink it, or run SELECT scd.grant_%s(%L, %L).', CASE WHEN link.infer THEN 'merge' ELSE 'read' END,
                              r.dimension, pg_get_userbyid(t.relowner)));
  -- Keying runs the dimension's code with the rights of the fact's owner.
  ELSIF NOT (pg_has_role(owner, to_regrole(quote_ident(link.dimension_owner)), 'USAGE') OR pg_has_role(owner, t.relowner, 'USAGE')) THEN
    PERFORM scd._raise('42501', format('dimension %s has changed hands since fact table %s was linked to it', r.dimension, fact),
                       format('It was role %I''s, and is %s''s now.', link.dimension_owner, owner), 'If you trust that role, link it again.');
  END IF;
  PERFORM scd._check_keying(link, fact, r);
  IF link.surrogate = ANY (link.key || link.occurred_at)
     OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = fact AND attname = link.surrogate AND (attgenerated <> '' OR attidentity <> '')) THEN
    PERFORM scd._raise('22023', format('column "%s" of fact table %s cannot take surrogate keys', link.surrogate, fact), NULL,
                       'Name a column of its own, which is neither generated nor part of the key.');
  ELSIF link.append_only AND surrogate.required AND surrogate.default_value IS NULL THEN
    PERFORM scd._raise('22023', format('append_only cannot tell the new facts of %s', fact),
                       format('Column "%s" is NOT NULL and has no default.', link.surrogate), 'Let it be NULL, or give it a default such as -1.');
  END IF;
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
COMMENT ON FUNCTION scd._check_link IS 'Internal: refuses a link whose tables, rights, columns or types do not fit.';
