-- The journal has old values as text. These lists are made at each call, since a table may have
-- columns of its own that no plan knows.
CREATE OR REPLACE FUNCTION scd._row_images(r scd._registry) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT jsonb_build_object(
    'restored', string_agg(format('CASE WHEN j._old ? %1$L THEN (j._old ->> %1$L)::%2$s ELSE d.%1$I END AS %1$I',
                                  attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum),
    'whole_row', format('jsonb_object(%L::text[], ARRAY[%s])', array_agg(attname ORDER BY attnum),
                        string_agg(format('d.%I::text', attname), ', ' ORDER BY attnum)),
    'stored_columns', string_agg(quote_ident(attname), ', ' ORDER BY attnum) FILTER (WHERE attgenerated = ''),
    'blank_row', jsonb_object_agg(attname, NULL)::text)
  FROM pg_attribute WHERE attrelid = scd._relation(r.schema_name, r.table_name) AND attnum > 0 AND NOT attisdropped
$$;

COMMENT ON FUNCTION scd._row_images IS 'Internal: SQL that turns a whole row of a dimension into text, and back.';
