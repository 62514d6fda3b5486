CREATE OR REPLACE FUNCTION scd._follow_row_security(t pg_class, ledger regclass, journal regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- The past has every key, so an auditor loses it once row security hides some.
  PERFORM scd._execute(format('REVOKE SELECT ON %s FROM %s; GRANT SELECT (_kind) ON %s TO %2$s', attrelid::regclass, grantee::regrole, ledger))
  FROM pg_attribute, aclexplode(attacl) JOIN pg_roles auditor ON auditor.oid = grantee
  WHERE t.relrowsecurity AND NOT rolbypassrls AND attname = '_run' AND attrelid IN (ledger, journal);
  -- Readers get the ledger's keys for scd.validate, but not where row security hides some from them.
  PERFORM scd._execute(format(CASE WHEN hidden THEN 'REVOKE SELECT (%I) ON %s FROM %s' ELSE 'GRANT SELECT (%I) ON %s TO %s' END, part, ledger, grantee::regrole))
  FROM pg_attribute kind, aclexplode(kind.attacl) JOIN pg_roles reader ON reader.oid = grantee, scd._ledger_key(ledger) part,
       LATERAL (SELECT t.relrowsecurity AND NOT rolbypassrls) h (hidden)
  WHERE kind.attrelid = ledger AND kind.attname = '_kind' AND (SELECT relowner FROM pg_class WHERE oid = ledger) = t.relowner
    AND hidden = EXISTS (SELECT FROM pg_attribute, aclexplode(attacl) a WHERE attrelid = ledger AND attname = part AND a.grantee = reader.oid);
END $$;
COMMENT ON FUNCTION scd._follow_row_security IS 'Internal: keeps a ledger and a journal from showing what a policy on their table hides.';
