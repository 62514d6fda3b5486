-- Users' triggers and functions may name tables without a schema, so the caller's path stays,
-- less each schema that could capture one of our unqualified operators or functions.
CREATE OR REPLACE FUNCTION scd._trusted_path(path name[], table_owner oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (
    SELECT concat_ws(', ', 'pg_catalog', string_agg(quote_ident(n.nspname), ', ' ORDER BY p.position), 'pg_temp')
    FROM unnest(path) WITH ORDINALITY p (name, position)
    JOIN pg_namespace n ON n.nspname = p.name AND NOT starts_with(p.name, 'pg_')
    WHERE NOT EXISTS (
            SELECT FROM (SELECT n.nspowner
                         UNION ALL SELECT grantee FROM aclexplode(n.nspacl) WHERE privilege_type = 'CREATE') c (creator)
            WHERE creator = 0
               OR NOT (creator = 'pg_database_owner'::regrole OR pg_has_role(creator, table_owner, 'MEMBER')
                       OR pg_has_role(creator, current_user, 'MEMBER')))
      AND NOT EXISTS (
            SELECT FROM pg_depend d
            WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = n.oid
              AND CASE d.classid
                    WHEN 'pg_operator'::regclass THEN true
                    WHEN 'pg_proc'::regclass THEN EXISTS (
                      SELECT FROM pg_proc builtin
                      WHERE builtin.proname = (SELECT proname FROM pg_proc WHERE oid = d.objid)
                        AND builtin.pronamespace = 'pg_catalog'::regnamespace OFFSET 0)
                  END
              AND NOT EXISTS (SELECT FROM pg_depend e
                              WHERE e.classid = d.classid AND e.objid = d.objid AND e.deptype = 'e' OFFSET 0)));
END $$;

COMMENT ON FUNCTION scd._trusted_path IS 'Internal: the search_path that a plan runs under.';
