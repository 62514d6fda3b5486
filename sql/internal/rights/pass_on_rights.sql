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
  PERFORM scd._follow_row_security(t, ledger, scd._relation(schema_name, scd._beside('_scdlog_', table_name)));
END $$;
COMMENT ON FUNCTION scd._pass_on_rights IS 'Internal: makes the rights on a dimension''s views and ledger follow those on its table.';
