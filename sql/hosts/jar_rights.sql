-- Default privileges reach PL/Java's own tables too, and whoever may write those could replace the engine.
GRANT USAGE ON SCHEMA sqlj TO PUBLIC;
SELECT scd._execute(format('REVOKE %s ON %s FROM %s', privilege_type, c.oid::regclass, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')))
FROM pg_class c, aclexplode(relacl)
WHERE relnamespace = 'sqlj'::regnamespace AND grantee <> relowner AND privilege_type <> 'SELECT'
  AND grantee IN (SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl WHERE defaclrole = relowner);
