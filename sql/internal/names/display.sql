-- Quotes as PostgreSQL 15 does by default. quote_ident would vary with settings and with the server's version.
CREATE OR REPLACE FUNCTION scd._display(schema_name name, table_name name) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN (
    SELECT string_agg(CASE WHEN part ~ '^[a-z_][a-z0-9_]*$' AND part <> ALL (keywords) THEN part
                           ELSE '"' || replace(part, '"', '""') || '"' END, '.' ORDER BY position)
    FROM unnest(ARRAY[nullif(schema_name, 'public'), table_name]) WITH ORDINALITY p (part, position),
         CAST('{
            all, analyse, analyze, and, any, array, as, asc, asymmetric, authorization, between, bigint, binary,
            bit, boolean, both, case, cast, char, character, check, coalesce, collate, collation, column,
            concurrently, constraint, create, cross, current_catalog, current_date, current_role, current_schema,
            current_time, current_timestamp, current_user, dec, decimal, default, deferrable, desc, distinct, do,
            else, end, except, exists, extract, false, fetch, float, for, foreign, freeze, from, full, grant,
            greatest, group, grouping, having, ilike, in, initially, inner, inout, int, integer, intersect,
            interval, into, is, isnull, join, lateral, leading, least, left, like, limit, localtime,
            localtimestamp, national, natural, nchar, none, normalize, not, notnull, "null", nullif, numeric, offset,
            on, only, or, order, out, outer, overlaps, overlay, placing, position, precision, primary, real,
            references, returning, right, row, select, session_user, setof, similar, smallint, some, substring,
            symmetric, table, tablesample, then, time, timestamp, to, trailing, treat, trim, true, union, unique,
            user, using, values, varchar, variadic, verbose, when, where, window, with, xmlattributes, xmlconcat,
            xmlelement, xmlexists, xmlforest, xmlnamespaces, xmlparse, xmlpi, xmlroot, xmlserialize, xmltable}' AS name[]) keywords);
END $$;

COMMENT ON FUNCTION scd._display IS 'Internal: the one spelling of a table''s name, whatever the search_path.';
