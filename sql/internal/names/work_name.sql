-- As Spelling.beside in the engine. The digest is a UUID of version 3.
CREATE OR REPLACE FUNCTION scd._work_name(column_name text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE WHEN column_name !~ '^_' OR column_name ~ '^_0[0-9a-f-]{36}$' THEN column_name
              WHEN octet_length(bytes) < 63 THEN '_' || column_name
              ELSE '_0' || encode(set_byte(set_byte(digest, 6, get_byte(digest, 6) & 15 | 48), 8, get_byte(digest, 8) & 63 | 128), 'hex')::uuid END
  FROM convert_to(column_name, 'UTF8') bytes, decode(CASE WHEN octet_length(bytes) >= 63 THEN md5(bytes) END, 'hex') digest
$$;
COMMENT ON FUNCTION scd._work_name IS 'Internal: the name of a dimension''s column in its ledger and its journal.';
