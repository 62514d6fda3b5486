CREATE OR REPLACE FUNCTION scd._resolve(argument text, given text, path name[],
                                        OUT schema_name name, OUT table_name name)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  parts name[];
BEGIN
  BEGIN
    parts := parse_ident(given);
  EXCEPTION WHEN invalid_parameter_value THEN
    parts := NULL;
  END;
  IF parts IS NULL OR cardinality(parts) > 2 THEN
    PERFORM scd._raise('22023', format('%s %s is not a table name', argument, quote_nullable(given)), NULL,
                       'Write it as SQL does: dim_customer, or dw."Dim Customer".');
  END IF;

  table_name := parts[cardinality(parts)];
  schema_name := coalesce(
    CASE WHEN cardinality(parts) = 2 THEN parts[1] END,
    (SELECT s FROM unnest(path) WITH ORDINALITY p (s, position)
     ORDER BY scd._relation(s, table_name) IS NULL,
              NOT EXISTS (SELECT FROM scd._registry r WHERE r.schema_name = s AND r.table_name = _resolve.table_name),
              starts_with(s, 'pg_'), position
     LIMIT 1));
  IF starts_with(schema_name, 'pg_temp') THEN
    schema_name := 'pg_temp';
  END IF;
END $$;

COMMENT ON FUNCTION scd._resolve IS 'Internal: a table name as the caller''s search_path reads it, existing or not.';
