-- Row security makes pg_dump fail for every role but the owner. So the tables become private, and
-- views take their names and their grants. Users' objects are pointed at the views.
DO $$
DECLARE
  t record;
  users text[];
  statement text;
  stuck text;
BEGIN
  FOR t IN SELECT c.oid, c.relowner, c.relacl, name, hidden
           FROM (VALUES ('run', '_all_runs'), ('reject', '_all_rejects'), ('_progress', '_all_progress'),
                        ('_extract', '_all_extracts')) renamed (name, hidden)
           JOIN pg_class c ON c.relname = name AND c.relnamespace = 'scd'::regnamespace
  LOOP
    users := ARRAY(
      SELECT format('CREATE OR REPLACE VIEW %s%s AS %s', v.oid::regclass,
                    ' WITH (' || array_to_string(v.reloptions, ', ') || ')', pg_get_viewdef(v.oid))
      FROM pg_class v
      WHERE v.relkind = 'v' AND pg_has_role(v.relowner, 'USAGE')
        AND v.oid IN (SELECT ev_class FROM pg_rewrite r JOIN pg_depend d ON d.objid = r.oid
                      WHERE d.classid = 'pg_rewrite'::regclass AND d.refobjid = t.oid)
      UNION ALL
      SELECT pg_get_functiondef(p.oid) FROM pg_proc p
      WHERE pg_has_role(p.proowner, 'USAGE')
        AND p.oid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND refobjid = t.oid));

    EXECUTE format('ALTER TABLE scd.%I RENAME TO %I', t.name, t.hidden);
    EXECUTE format('CREATE VIEW scd.%1$I AS SELECT * FROM scd.%2$I WHERE false; ALTER VIEW scd.%1$I OWNER TO %3$s',
                   t.name, t.hidden, t.relowner::regrole);
    FOR statement IN SELECT format('GRANT %s ON scd.%I TO %s%s', privilege_type, t.name,
                                   coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'),
                                   CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
                     FROM aclexplode(t.relacl) WHERE grantee <> t.relowner
    LOOP
      EXECUTE statement;
    END LOOP;
    FOREACH statement IN ARRAY users LOOP
      BEGIN
        EXECUTE statement;
      EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
        NULL; -- It rests on something that only a table has, and is reported below.
      END;
    END LOOP;

    SELECT string_agg(DISTINCT regexp_replace(pg_describe_object(classid, objid, 0), '^rule _RETURN on ', ''), ', ')
    INTO stuck
    FROM pg_depend d
    WHERE refobjid = t.oid AND deptype = 'n' AND classid IN ('pg_rewrite'::regclass, 'pg_proc'::regclass)
      AND NOT EXISTS (SELECT FROM pg_rewrite r JOIN pg_class v ON v.oid = r.ev_class
                      WHERE r.oid = d.objid AND (v.relnamespace = 'scd'::regnamespace
                                                 OR pg_has_role(v.relowner, t.relowner, 'USAGE')));
    IF stuck IS NOT NULL THEN
      RAISE WARNING 'table scd.% keeps its row security, so only its owner can dump it', t.hidden
      USING DETAIL = format('It is read by %s.', stuck),
            HINT = format('Create that anew on scd.%s. Then run: REVOKE ALL ON scd.%2$s FROM PUBLIC; '
                          'ALTER TABLE scd.%2$s DISABLE ROW LEVEL SECURITY;', t.name, t.hidden);
      CONTINUE;
    END IF;
    FOR statement IN SELECT format('DROP POLICY %I ON scd.%I', polname, t.hidden) FROM pg_policy WHERE polrelid = t.oid
                     UNION
                     SELECT format('REVOKE ALL ON scd.%I FROM %s CASCADE', t.hidden,
                                   coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
                     FROM aclexplode(t.relacl) WHERE grantee <> t.relowner
    LOOP
      EXECUTE statement;
    END LOOP;
    EXECUTE format('ALTER TABLE scd.%I DISABLE ROW LEVEL SECURITY', t.hidden);
  END LOOP;
END $$;

-- Anyone reads the registry, and a trigger guards its writes.
DROP POLICY anyone_reads ON scd._registry;
DROP POLICY owner_writes ON scd._registry;
ALTER TABLE scd._registry DISABLE ROW LEVEL SECURITY;

-- A publication refuses to delete from a table that has no replica identity.
ALTER TABLE scd._all_rejects REPLICA IDENTITY FULL;
ALTER TABLE scd.installation REPLICA IDENTITY FULL;
