CREATE OR REPLACE FUNCTION scd._dependents(tables regclass[], column_names text[])
RETURNS TABLE (depth int, name text, dropping text, making text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE edge AS (
    SELECT coalesce(nullif(typrelid, 0), refobjid) AS used, refobjsubid, coalesce(ev_class, objid) AS oid
    FROM pg_depend LEFT JOIN pg_rewrite r ON classid = 'pg_rewrite'::regclass AND r.oid = objid
    LEFT JOIN pg_type t ON refclassid = 'pg_type'::regclass AND t.oid = refobjid
    WHERE deptype = 'n' AND classid IN ('pg_rewrite'::regclass, 'pg_proc'::regclass)),
  dependent (oid, depth) AS (
    SELECT edge.oid, 1 FROM edge JOIN pg_attribute ON attrelid = used AND attnum = refobjsubid WHERE used = ANY (tables) AND attname = ANY (column_names)
    UNION SELECT edge.oid, depth + 1 FROM dependent JOIN edge ON used = dependent.oid AND edge.oid <> used)
  SELECT depth, name, format('DROP %s %s;', kind, name),
         concat_ws(' ', regexp_replace(definition, ';?\s*$', ';'), format('ALTER %s %s OWNER TO %s;', kind, name, owner::regrole),
                   format('COMMENT ON %s %s IS ', kind, name) || quote_literal(obj_description(d.oid, catalog)) || ';',
                   format('REVOKE ALL ON %s %s FROM PUBLIC;', granted_as, name),
                   (SELECT string_agg(format('GRANT %s ON %s %s TO %s;', privilege_type, granted_as, name, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')), ' ')
                    FROM aclexplode(rights) WHERE grantee <> owner),
                   (SELECT string_agg(pg_get_indexdef(indexrelid) || ';', ' ') FROM pg_index WHERE indrelid = d.oid))
  FROM (SELECT oid, max(depth) AS depth FROM dependent GROUP BY oid) d,
       LATERAL (SELECT k.kind, 'TABLE', 'pg_class', oid::regclass::text, relowner, relacl,
                       concat('CREATE ', k.kind, ' ', oid::regclass, ' WITH (' || array_to_string(reloptions, ', ') || ')', ' AS', pg_get_viewdef(oid))
                FROM pg_class, LATERAL (SELECT CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END) k (kind) WHERE oid = d.oid
                UNION ALL
                SELECT 'ROUTINE', 'ROUTINE', 'pg_proc', oid::regprocedure::text, proowner, coalesce(proacl, acldefault('f', proowner)),
                       -- Some clients cannot find the end of a body that is no literal.
                       format('SELECT scd._execute(%L)', pg_get_functiondef(oid))
                FROM pg_proc WHERE oid = d.oid) o (kind, granted_as, catalog, name, owner, rights, definition)
$$;

COMMENT ON FUNCTION scd._dependents IS 'Internal: the views and functions that keep some columns from changing their types, with statements that drop and make each.';
