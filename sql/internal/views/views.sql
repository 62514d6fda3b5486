-- The declaration says that they are ours. After a purge or an uninstall, their comments still do.
CREATE OR REPLACE FUNCTION scd._views(schema_name name, table_name name) RETURNS TABLE (kind text, name text, suffix text, ours boolean, comment text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT kind, name, suffix,
         fits AND (comment ^@ 'Made by pgscd' OR (SELECT views FROM scd._registry r WHERE (r.schema_name, r.table_name) = ($1, $2))) IS TRUE, comment
  FROM (SELECT 'FUNCTION', oid::regprocedure::text, '_as_of', prorettype = (SELECT reltype FROM pg_class WHERE oid = scd._relation($1, ($2 || '_current')::name)),
               obj_description(oid, 'pg_proc')
        FROM pg_proc WHERE proname = $2 || '_as_of' AND pronamespace = to_regnamespace(quote_ident($1))
        UNION ALL
        SELECT 'VIEW', oid::regclass::text, suffix, relkind = 'v' AND array_to_string(reloptions, ',') ~ 'security_invoker', obj_description(oid, 'pg_class')
        FROM unnest('{_history,_current}'::text[]) suffix JOIN pg_class ON relname = $2 || suffix AND relnamespace = to_regnamespace(quote_ident($1))
       ) found (kind, name, suffix, fits, comment)
  ORDER BY kind
$$;
COMMENT ON FUNCTION scd._views IS 'Internal: the objects that have the names of a dimension''s views, and whether pgscd made them.';
