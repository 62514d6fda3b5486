-- Default privileges would open our new tables to other roles, so they are off until this transaction puts them back.
DO $$
DECLARE
  noted record;
BEGIN
  SELECT string_agg(format('%s REVOKE %s FROM %s', command, privilege, role), '; ') AS suspend,
         string_agg(format('%s GRANT %s TO %s%s', command, privilege, role, CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), '; ') AS resume
  INTO noted
  FROM pg_default_acl, aclexplode(defaclacl),
       concat('ALTER DEFAULT PRIVILEGES', CASE WHEN defaclnamespace <> 0 THEN ' IN SCHEMA scd' END) command,
       concat(privilege_type, CASE defaclobjtype WHEN 'r' THEN ' ON TABLES' ELSE ' ON SEQUENCES' END) privilege,
       coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') role
  WHERE pg_get_userbyid(defaclrole) = current_user AND grantee <> defaclrole
    AND defaclobjtype IN ('r', 'S') AND defaclnamespace IN (0, 'scd'::regnamespace);
  EXECUTE coalesce(noted.suspend, '');
  -- A new schema and Liquibase's tables in it are there already.
  PERFORM set_config('scd.resume', concat_ws('; ', noted.resume, (
    SELECT concat_ws('; ', 'SELECT scd._make_private(''scd._changelog''), scd._make_private(''scd._changelog_lock'')',
                     string_agg(format('REVOKE CREATE ON SCHEMA scd FROM %s', coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')), '; '))
    FROM pg_namespace, aclexplode(nspacl) WHERE nspname = 'scd' AND grantee <> nspowner HAVING to_regclass('scd.installation') IS NULL)), true);
END $$;
