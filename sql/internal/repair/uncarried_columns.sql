-- The list is made at each call, since no plan knows which columns the table has besides those that it writes.
CREATE OR REPLACE FUNCTION scd._uncarried_columns(r scd._registry, columns text[], replacement jsonb) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT jsonb_build_object(
    'blank_uncarried', coalesce(string_agg(format('%I = %s', attname, value), ', '), ''),
    'uncarried_differ', coalesce(string_agg(format('d.%I::text IS DISTINCT FROM %s::text', attname, value), ' OR '), 'false'))
  FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid,
       format('(SELECT v FROM jsonb_to_record(%L) m (v %s))', jsonb_build_object('v', replacement -> attname::text),
              format_type(atttypid, atttypmod)) value
  WHERE attrelid = scd._relation(r.schema_name, r.table_name) AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    AND attname <> ALL (r.table_columns)
    AND CASE WHEN columns <> '{}' THEN attname = ANY (columns)
             -- A column that fills itself, or cannot be NULL, is not the source's unless it was once carried.
             ELSE NOT (attnotnull OR typnotnull OR atthasdef)
                  OR EXISTS (SELECT FROM pg_attribute
                             WHERE attrelid = scd._relation(r.schema_name, scd._beside('_scd_', r.table_name))
                               AND attname = scd._work_name(a.attname)) END $$;
COMMENT ON FUNCTION scd._uncarried_columns IS 'Internal: SQL that erases the columns of a table that its dimension does not carry.';
