CREATE OR REPLACE FUNCTION scd._make_private(relation regclass) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT count(scd._execute(statement))
  FROM (SELECT DISTINCT format('REVOKE ALL ON %s FROM %s CASCADE', c.oid::regclass, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
        FROM pg_class c, aclexplode(relacl)
        WHERE grantee <> relowner
          AND c.oid = ANY (relation::oid || ARRAY(SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND refclassid = classid
                                                    AND refobjid = relation AND deptype = 'i'))) granted (statement)
$$;
COMMENT ON FUNCTION scd._make_private IS 'Internal: takes back what default privileges gave on a new table of ours, and on its sequence.';
