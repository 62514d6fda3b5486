CREATE OR REPLACE FUNCTION scd._check_view_names(schema_name name, table_name name) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  taken text := (SELECT string_agg(name, ', ') FROM scd._views(schema_name, table_name) WHERE ours IS NOT TRUE);
BEGIN
  IF octet_length(table_name || '_current') > 63 THEN
    PERFORM scd._raise('42622', format('the name of dimension %s is too long for its views', scd._display(schema_name, table_name)), NULL,
                       'Give it a name of at most 55 bytes, with renamed_from, or leave views out.');
  ELSIF taken IS NOT NULL THEN
    PERFORM scd._raise('42P07', format('a name that the views of dimension %s need is taken', scd._display(schema_name, table_name)),
                       format('In the way: %s.', taken), 'Rename or drop that, or leave views out.');
  END IF;
END $$;
COMMENT ON FUNCTION scd._check_view_names IS 'Internal: refuses if a dimension''s views would replace someone else''s objects.';
