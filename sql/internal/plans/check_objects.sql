CREATE OR REPLACE FUNCTION scd._check_objects(r scd._registry, with_source boolean) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  table_owner oid := scd._owner(r.schema_name, r.table_name);
  ledger name := scd._beside('_scd_', r.table_name);
  ledger_owner oid := scd._owner(r.schema_name, ledger);
  journal name := scd._beside('_scdlog_', r.table_name);
  source regclass := scd._relation(r.source_schema, r.source_name);
  declarer regrole := coalesce(to_regrole(quote_ident(r.declared_by)), table_owner);
BEGIN
  IF table_owner IS NULL THEN
    PERFORM scd._raise('42P01', format('the table of dimension %s does not exist', r.dimension), NULL,
                       'Restore it, or declare the dimension again to start an empty one.');
  ELSIF ledger_owner IS NULL THEN
    PERFORM scd._raise('42P01', format('the ledger %I of dimension %s does not exist', ledger, r.dimension), NULL,
                       'Restore it, or declare the dimension again to adopt the table as it stands.');
  ELSIF ledger_owner <> table_owner THEN
    -- Another role's table could carry that role's triggers.
    PERFORM scd._raise('55000', format('dimension %s and its ledger have different owners', r.dimension), NULL,
                       format('Run ALTER TABLE %I.%I OWNER TO %s.', r.schema_name, ledger, table_owner::regrole));
  ELSIF scd._owner(r.schema_name, journal) <> table_owner THEN
    PERFORM scd._raise('55000', format('dimension %s and its journal have different owners', r.dimension), NULL,
                       format('Run ALTER TABLE %I.%I OWNER TO %s.', r.schema_name, journal, table_owner::regrole));
  ELSIF with_source AND source IS NULL THEN
    PERFORM scd._raise('42P01', format('source %s of dimension %s does not exist',
                                       scd._display(r.source_schema, r.source_name), r.dimension), NULL,
                       'Create it again, or declare the dimension with another source.');
  ELSIF with_source AND NOT has_table_privilege(table_owner, source, 'SELECT')
        AND NOT has_table_privilege(declarer, source, 'SELECT') THEN
    -- Else a declaration could borrow the caller's rights to copy out a table.
    PERFORM scd._raise('42501', format('role %s, which owns dimension %s, may not read its source',
                                       table_owner::regrole, r.dimension), NULL,
                       format('Run GRANT SELECT ON %s TO %s.', source, table_owner::regrole));
  END IF;
END $$;

COMMENT ON FUNCTION scd._check_objects IS 'Internal: refuses if a table that a plan needs is missing or in the wrong hands.';
