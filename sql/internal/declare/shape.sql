-- Made of names, never object ids: it survives a restore and a reordered source.
CREATE OR REPLACE FUNCTION scd._shape(r scd._registry) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
  source oid := scd._relation(r.source_schema, r.source_name);
  target oid := scd._relation(r.schema_name, r.table_name);
  ledger oid := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  journal oid := scd._relation(r.schema_name, scd._beside('_scdlog_', r.table_name));
BEGIN
  RETURN (
    SELECT concat(encode(sha256(convert_to(string_agg(line, ',' ORDER BY line) FILTER (WHERE attrelid <> source OR source IS NULL), 'UTF8')), 'hex'),
                  ':', encode(sha256(convert_to(string_agg(line, ',' ORDER BY line) FILTER (WHERE attrelid = source), 'UTF8')), 'hex'))
    FROM (SELECT attrelid,
                 concat_ws(' ', array_position(ARRAY[source, target, ledger, journal], attrelid), to_json(attname),
                           format_type(atttypid, atttypmod), attcollation::regcollation,
                           CASE WHEN attrelid = target THEN ROW(atthasdef, attidentity, attgenerated) END,
                           -- Another sequence may be behind the table's rows.
                           CASE WHEN attrelid = target AND attname = r.settled #>> '{service, surrogate}'
                                THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
                                      WHERE adrelid = attrelid AND adnum = attnum) END) COLLATE "C"
          FROM pg_attribute
          WHERE attrelid IN (source, target, ledger, journal) AND attnum > 0 AND NOT attisdropped
            AND CASE attrelid WHEN source THEN coalesce(attname = ANY (r.source_columns), true)
                              WHEN target THEN attname = ANY (r.table_columns) OR attgenerated <> '' ELSE true END
          UNION ALL
          SELECT conrelid, conname::text FROM pg_constraint WHERE conrelid = ledger AND starts_with(conname, '_scd_format_')
          UNION ALL
          SELECT target, extnamespace::regnamespace::text FROM pg_extension
          WHERE extname = 'pgcrypto' AND r.layout = 'databricks' AND r.settled -> 'service' ? 'hash') shape (attrelid, line));
END $$;

COMMENT ON FUNCTION scd._shape IS
  'Internal: digests of all that a plan depends on: the dimension''s tables and, after a colon, its source.';
