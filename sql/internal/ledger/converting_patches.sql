CREATE OR REPLACE FUNCTION scd._converting_patches(ledger regclass, column_name text, old_type text, conversion text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('UPDATE %s SET _patch = ARRAY[%s::text, %s::text] WHERE _kind = ''patch'' AND _columns[1] = %L;',
                ledger, format(conversion, '_patch[1]::' || old_type), format(conversion, '_patch[2]::' || old_type), column_name)
$$;
COMMENT ON FUNCTION scd._converting_patches IS 'Internal: the statement that gives the corrections of a column its new type.';
