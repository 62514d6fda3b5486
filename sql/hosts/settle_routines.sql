-- Drops the routines that this release no longer has, and gives each of the others the owner and
-- the rights that its name had. A new one is the schema owner's, and anyone may run it. Views that
-- were closed to the public are closed again.
SET LOCAL check_function_bodies = on;

DO $$
DECLARE
  noted jsonb := current_setting('scd.routines');
  statement text;
BEGIN
  EXECUTE coalesce((SELECT 'DROP ROUTINE ' || string_agg(p.oid::regprocedure::text, ', ')
                    FROM jsonb_to_recordset(noted) before (oid oid, written_by text)
                    JOIN pg_proc p ON p.oid = before.oid AND p.xmin::text = before.written_by
                    WHERE pronamespace = 'scd'::regnamespace), '');

  PERFORM CASE lanname WHEN 'sql' THEN fmgr_sql_validator(p.oid) WHEN 'plpgsql' THEN plpgsql_validator(p.oid) END
  FROM pg_proc p JOIN pg_language l ON l.oid = prolang
  WHERE pronamespace = 'scd'::regnamespace;

  FOR statement IN
    WITH routine AS (
      SELECT p.oid::regprocedure AS name, p.proowner AS loaded_by, coalesce(before.proowner, s.nspowner) AS owner,
             coalesce(p.proacl, acldefault('f', p.proowner)) AS has,
             coalesce(before.rights, p.proacl || makeaclitem(0, p.proowner, 'EXECUTE', false),
                      acldefault('f', p.proowner)) AS had
      FROM pg_proc p
      JOIN pg_namespace s ON s.nspname = 'scd'
      LEFT JOIN jsonb_to_recordset(noted) before (pronamespace oid, proname name, proowner oid, rights aclitem[])
             USING (pronamespace, proname)
      WHERE pronamespace = s.oid
         OR pronamespace = to_regnamespace('public') AND proname IN ('scd1_merge', 'scd2_merge')
            AND prorettype = 'scd.merge_result'::regtype)
    SELECT change.command
    FROM routine, LATERAL (
      SELECT 1, format('REVOKE ALL ON ROUTINE %s FROM %s', name, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
      FROM (SELECT grantee FROM aclexplode(has) EXCEPT SELECT grantee FROM aclexplode(had)) extra
      WHERE grantee <> loaded_by
      UNION ALL
      SELECT 2, format('ALTER ROUTINE %s OWNER TO %s', name, owner::regrole) WHERE owner <> loaded_by
      UNION ALL
      SELECT 3, format('GRANT EXECUTE ON ROUTINE %s TO %s%s', name, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'),
                       CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
      FROM (SELECT grantee, is_grantable FROM aclexplode(had)
            EXCEPT SELECT grantee, is_grantable FROM aclexplode(has) WHERE grantee <> loaded_by) lost
      WHERE grantee <> owner AND (grantee <> loaded_by OR had <> has)) change (step, command)
    ORDER BY change.step
  LOOP
    EXECUTE statement;
  END LOOP;

  FOR statement IN
    SELECT format('REVOKE SELECT ON %s FROM PUBLIC', oid::regclass) FROM pg_class
    WHERE relnamespace = 'scd'::regnamespace AND relname = ANY (current_setting('scd.closed')::name[])
    UNION ALL
    -- Else a superuser's upgrade would leave the schema's owner unable to run the next.
    SELECT format('ALTER %s %s OWNER TO %s', CASE relkind WHEN 'c' THEN 'TYPE' ELSE 'TABLE' END, c.oid::regclass,
                  nspowner::regrole)
    FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace
    WHERE nspname = 'scd' AND relkind IN ('r', 'p', 'v', 'S', 'c') AND relowner <> nspowner
      AND pg_get_userbyid(relowner) = current_user
      AND NOT EXISTS (SELECT FROM pg_depend
                      WHERE classid = 'pg_class'::regclass AND objid = c.oid AND relkind = 'S' AND deptype IN ('a', 'i'))
  LOOP
    EXECUTE statement;
  END LOOP;
END $$;
