-- Made of names, never object ids or positions: it survives a restore and a reordered source.
CREATE OR REPLACE FUNCTION scd._shape(r scd._registry) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  source oid := scd._relation(r.source_schema, r.source_name);
  target oid := scd._relation(r.schema_name, r.table_name);
BEGIN
  RETURN (SELECT encode(sha256(convert_to(string_agg(line, ',' ORDER BY line COLLATE "C"), 'UTF8')), 'hex')
          FROM pg_attribute,
               format('%s %I %s %s', attrelid = source, attname, format_type(atttypid, atttypmod),
                      attcollation::regcollation) line
          WHERE attrelid IN (source, target) AND attnum > 0 AND NOT attisdropped
            AND CASE WHEN attrelid = source THEN coalesce(attname = ANY (r.source_columns), true)
                     ELSE attname = ANY (r.table_columns) END);
END $$;

COMMENT ON FUNCTION scd._shape IS 'Internal: a digest of the source and dimension columns that a plan depends on.';
