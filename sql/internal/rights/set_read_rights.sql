CREATE OR REPLACE FUNCTION scd._set_read_rights(r scd._registry, given_role text, allowed boolean, past boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  reader regrole := scd._grantee(given_role);
  ledger regclass := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  journal regclass := scd._relation(r.schema_name, scd._beside('_scdlog_', r.table_name));
  change text := CASE WHEN allowed THEN 'GRANT %s ON %s TO %s' ELSE 'REVOKE %s ON %s FROM %s' END;
BEGIN
  PERFORM scd._check_objects(scd._owned(r), false);
  IF reader = scd._owner(r.schema_name, r.table_name) THEN
    RETURN;
  ELSIF NOT allowed AND EXISTS (SELECT FROM pg_class, aclexplode(relacl)
                                WHERE oid = ledger AND grantee = reader AND privilege_type = 'INSERT') THEN
    PERFORM scd._raise('55000', format('role %s may merge dimension %s, which takes reading it', reader, r.dimension),
                       NULL, 'Call scd.revoke_merge first.');
  ELSIF allowed AND past AND (SELECT relrowsecurity AND NOT rolbypassrls FROM pg_class c, pg_roles who
                              WHERE c.oid = scd._relation(r.schema_name, r.table_name) AND who.oid = reader) THEN
    PERFORM scd._raise('42501', format('row security hides part of dimension %s from role %s', r.dimension, reader),
                       'Its past has every key.', 'Choose a role with BYPASSRLS.');
  END IF;

  EXECUTE format(change, 'SELECT', scd._relation(r.schema_name, r.table_name), reader);
  PERFORM scd._set_ledger_rights(change, reader, ledger, CASE WHEN past THEN journal END);
  PERFORM scd._pass_on_rights(r.schema_name, r.table_name);
  IF allowed AND NOT has_schema_privilege(reader, r.schema_name, 'USAGE') THEN
    EXECUTE format(change, 'USAGE', format('SCHEMA %I', r.schema_name), reader);
    -- GRANT only warns when the grantor lacks the right.
    IF NOT has_schema_privilege(reader, r.schema_name, 'USAGE') THEN
      PERFORM scd._raise('42501', format('cannot give role %s all that dimension %s needs', reader, r.dimension), NULL,
                         format('The schema''s owner must first run GRANT USAGE ON SCHEMA %I TO %s.', r.schema_name, reader));
    END IF;
  END IF;
END $$;

COMMENT ON FUNCTION scd._set_read_rights IS 'Internal: scd.grant_read and scd.revoke_read.';
