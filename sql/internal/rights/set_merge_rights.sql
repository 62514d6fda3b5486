CREATE OR REPLACE FUNCTION scd._set_merge_rights(r scd._registry, given_role text, allowed boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  grantee regrole := scd._grantee(given_role);
  target regclass := scd._relation(r.schema_name, r.table_name);
  ledger regclass := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  journal regclass := scd._relation(r.schema_name, scd._beside('_scdlog_', r.table_name));
  source regclass := scd._relation(r.source_schema, r.source_name);
  change text := CASE WHEN allowed THEN 'GRANT %s ON %s TO %s' ELSE 'REVOKE %s ON %s FROM %s' END;
  object text;
BEGIN
  PERFORM scd._check_objects(scd._owned(r), allowed);
  IF grantee = scd._owner(r.schema_name, r.table_name) THEN
    RETURN;
  ELSIF allowed AND r.distribute_by IS NOT NULL THEN
    PERFORM scd._raise('0A000', format('only its owner can merge distributed dimension %s', r.dimension), NULL,
                       format('Make %s a member of role %s.', grantee, scd._owner(r.schema_name, r.table_name)::regrole));
  END IF;

  EXECUTE format(change, 'INSERT, UPDATE', target, grantee);
  EXECUTE format(change, 'SELECT, INSERT, UPDATE, DELETE', ledger, grantee);
  IF journal IS NOT NULL THEN
    EXECUTE format(change, 'SELECT, INSERT, UPDATE, DELETE', journal, grantee);
  END IF;
  FOR object IN SELECT 'SEQUENCE ' || s.oid::regclass
                FROM pg_attrdef a
                JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = a.oid
                JOIN pg_class s ON s.oid = d.refobjid AND s.relkind = 'S'
                WHERE a.adrelid = target
  LOOP
    EXECUTE format(change, 'USAGE', object, grantee);
  END LOOP;
  PERFORM scd._set_source_rights(r, grantee, allowed);
  IF NOT allowed THEN
    RETURN;
  END IF;

  EXECUTE format(change, 'SELECT', target, grantee);
  PERFORM scd._pass_on_rights(r.schema_name, r.table_name);
  FOREACH object IN ARRAY ARRAY[r.schema_name, r.source_schema] LOOP
    IF NOT has_schema_privilege(grantee, object, 'USAGE') THEN
      EXECUTE format(change, 'USAGE', format('SCHEMA %I', object), grantee);
    END IF;
  END LOOP;
  -- GRANT only warns when the grantor lacks the right.
  IF NOT (has_table_privilege(grantee, source, 'SELECT') AND has_schema_privilege(grantee, r.schema_name, 'USAGE')
          AND has_schema_privilege(grantee, r.source_schema, 'USAGE')) THEN
    PERFORM scd._raise('42501', format('cannot give role %s all that dimension %s needs', grantee, r.dimension), NULL,
                       format('Their owners must first run GRANT SELECT ON %s TO %2$s; '
                              'GRANT USAGE ON SCHEMA %3$I, %4$I TO %2$s.', source, grantee, r.schema_name,
                              r.source_schema));
  END IF;
END $$;

COMMENT ON FUNCTION scd._set_merge_rights IS 'Internal: scd.grant_merge and scd.revoke_merge.';
