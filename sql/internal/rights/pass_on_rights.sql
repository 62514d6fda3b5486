-- PostgreSQL tells nobody of a GRANT or a new policy on a dimension, so each of its owner's calls looks for them.
CREATE OR REPLACE FUNCTION scd._pass_on_rights(schema_name name, table_name name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  t pg_class := (SELECT c FROM pg_class c WHERE oid = scd._relation(schema_name, table_name));
  ledger regclass := scd._relation(schema_name, scd._beside('_scd_', table_name));
BEGIN
  IF pg_has_role(t.relowner, 'USAGE') IS NOT TRUE THEN
    RETURN;
  END IF;
  -- The views for analysts have the readers that the table has.
  IF scd._relation(schema_name, (table_name || '_current')::name) IS NOT NULL THEN
    PERFORM scd._execute(format(CASE WHEN wanted THEN 'GRANT SELECT ON %s TO %s' ELSE 'REVOKE ALL ON %s FROM %s CASCADE' END,
                                shown.oid::regclass, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')))
    FROM scd._views(schema_name, table_name) v
    JOIN pg_class shown ON shown.oid = CASE WHEN ours AND kind = 'VIEW' AND suffix <> '' THEN to_regclass(v.name) END AND shown.relowner = t.relowner,
         LATERAL (SELECT grantee, bool_or(on_table) AS wanted
                  FROM (SELECT *, true AS on_table FROM aclexplode(t.relacl) UNION ALL SELECT *, false FROM aclexplode(shown.relacl)) a
                  WHERE privilege_type = 'SELECT' AND grantee <> t.relowner GROUP BY grantee HAVING count(DISTINCT on_table) = 1) differing;
  END IF;
  -- The past has every key, so an auditor loses it once row security hides some.
  PERFORM scd._execute(format('REVOKE SELECT ON %s FROM %s; GRANT SELECT (_kind) ON %s TO %2$s', attrelid::regclass, grantee::regrole, ledger))
  FROM pg_attribute, aclexplode(attacl) JOIN pg_roles auditor ON auditor.oid = grantee
  WHERE t.relrowsecurity AND NOT rolbypassrls AND attname = '_run' AND attrelid IN (ledger, scd._relation(schema_name, scd._beside('_scdlog_', table_name)));
  -- Readers get the ledger's keys for scd.validate, but not where row security hides some from them.
  PERFORM scd._execute(format(CASE WHEN hidden THEN 'REVOKE SELECT (%I) ON %s FROM %s' ELSE 'GRANT SELECT (%I) ON %s TO %s' END, part, ledger, grantee::regrole))
  FROM pg_attribute kind, aclexplode(kind.attacl) JOIN pg_roles reader ON reader.oid = grantee, scd._ledger_key(ledger) part,
       LATERAL (SELECT t.relrowsecurity AND NOT rolbypassrls) h (hidden)
  WHERE kind.attrelid = ledger AND kind.attname = '_kind' AND scd._owner(schema_name, scd._beside('_scd_', table_name)) = t.relowner
    AND hidden = EXISTS (SELECT FROM pg_attribute, aclexplode(attacl) a WHERE attrelid = ledger AND attname = part AND a.grantee = reader.oid);
END $$;
COMMENT ON FUNCTION scd._pass_on_rights IS 'Internal: makes the rights on a dimension''s views and ledger follow those on its table.';
