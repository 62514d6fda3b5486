-- The declaration says that they are ours. After a purge or an uninstall, their comments still do.
CREATE OR REPLACE FUNCTION scd._views(schema_name name, table_name name) RETURNS TABLE (kind text, name text, suffix text, ours boolean, comment text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT kind, name, suffix,
         fits AND (comment ^@ 'Made by pgscd' OR (SELECT views FROM scd._registry r WHERE (r.schema_name, r.table_name) = ($1, $2))) IS TRUE, comment
  -- Each is built on those after it.
  FROM (VALUES (1, 'FUNCTION', '_as_of'), (2, 'VIEW', '_current'), (3, 'VIEW', '_history'), (4, 'VIEW', ''), (5, 'FUNCTION', '')) wanted (place, kind, suffix),
       LATERAL (SELECT oid::regprocedure::text, suffix = '' OR prorettype = (SELECT reltype FROM pg_class WHERE oid = scd._relation($1, scd._view_name($2, '_current'))),
                       obj_description(oid, 'pg_proc')
                FROM pg_proc WHERE kind = 'FUNCTION' AND proname = scd._view_name($2, suffix) AND pronamespace = to_regnamespace(quote_ident($1))
                UNION ALL
                SELECT oid::regclass::text, relkind = 'v' AND (suffix = '' OR array_to_string(reloptions, ',') ~ 'security_invoker'), obj_description(oid, 'pg_class')
                FROM pg_class WHERE kind = 'VIEW' AND relname = scd._view_name($2, suffix) AND relnamespace = to_regnamespace(quote_ident($1))
               ) found (name, fits, comment)
  ORDER BY place
$$;
COMMENT ON FUNCTION scd._views IS 'Internal: the objects that have the names of a dimension''s views, and whether pgscd made them.';
