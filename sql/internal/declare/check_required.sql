CREATE OR REPLACE FUNCTION scd._check_required(label text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._raise('55000', format('table %s requires values that no merge would give it', label),
                    format('These columns are NOT NULL, have no default, and are not carried: %s.', string_agg(quote_ident(attname), ', ' ORDER BY attnum)),
                    format('Run: ALTER TABLE %s %s;', attrelid::regclass, string_agg(format('ALTER %I DROP NOT NULL', attname), ', ' ORDER BY attnum)))
  FROM scd._registry JOIN pg_attribute ON attrelid = scd._relation(schema_name, table_name) JOIN pg_type t ON t.oid = atttypid
  WHERE dimension = label AND attnum > 0 AND attnotnull AND NOT atthasdef AND attidentity = '' AND typdefaultbin IS NULL AND attname <> ALL (table_columns)
    AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = attrelid AND tgtype & 7 = 7) -- BEFORE INSERT, for each row
  GROUP BY attrelid
$$;

COMMENT ON FUNCTION scd._check_required IS 'Internal: refuses an adopted table that would refuse its first new row.';
