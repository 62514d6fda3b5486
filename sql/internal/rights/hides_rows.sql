CREATE OR REPLACE FUNCTION scd._hides_rows(source regclass) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  -- The reader is the role whose policies apply: a view's owner, or NULL for the caller.
  WITH RECURSIVE used (relation, reader) AS (
    SELECT source::oid, NULL::oid
    UNION
    SELECT d.refobjid, CASE WHEN NOT EXISTS (SELECT FROM pg_options_to_table(v.reloptions)
                                             WHERE option_name = 'security_invoker' AND option_value::boolean)
                            THEN v.relowner END
    FROM used
    JOIN pg_class v ON v.oid = used.relation AND v.relkind = 'v'
    JOIN pg_rewrite r ON r.ev_class = v.oid
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass)
  SELECT EXISTS (
    SELECT FROM used JOIN pg_class t ON t.oid = used.relation AND t.relrowsecurity
    WHERE CASE WHEN reader IS NULL THEN row_security_active(t.oid)
               ELSE (SELECT NOT (rolsuper OR rolbypassrls OR pg_has_role(oid, t.relowner, 'USAGE') AND NOT t.relforcerowsecurity)
                     FROM pg_roles WHERE oid = reader)
                    AND EXISTS (SELECT FROM pg_policy WHERE polrelid = t.oid
                                  AND pg_get_expr(polqual, polrelid) ~* 'current_user|session_user|current_role|has_role') END)
    -- What a function reads is in no catalog, and it reads as the caller.
    OR EXISTS (SELECT FROM used
               JOIN pg_rewrite r ON r.ev_class = used.relation
               JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_proc'::regclass
               JOIN pg_proc f ON f.oid = d.refobjid AND f.proretset AND NOT f.prosecdef
               HAVING CASE WHEN count(*) > 0 THEN scd._meets_policy(source) END)
$$;

COMMENT ON FUNCTION scd._hides_rows IS 'Internal: whether row security may show the caller other rows of a source than other roles.';
