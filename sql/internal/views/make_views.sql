CREATE OR REPLACE FUNCTION scd._make_views(schema_name name, table_name name, statements text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- Replacing a view waits for its readers, so the comment says which statements made it.
  mark text := format('Made by pgscd, for the dimension beside it. Do not edit. (%s)', left(encode(sha256(convert_to(statements, 'UTF8')), 'hex'), 12));
  object record;
BEGIN
  IF (SELECT count(*) FROM scd._views(schema_name, table_name) WHERE comment = mark) = regexp_count(statements, '^CREATE OR REPLACE ', 1, 'n') THEN
    RETURN;
  END IF;
  EXECUTE statements;
  FOR object IN SELECT * FROM scd._views(schema_name, table_name) LOOP
    EXECUTE format('COMMENT ON %1$s %2$s IS %3$L; ALTER %1$s %2$s OWNER TO %4$s', object.kind, object.name, mark, scd._owner(schema_name, table_name)::regrole);
    PERFORM scd._make_private(object.name::regclass) WHERE object.kind = 'VIEW' AND object.suffix = '';
  END LOOP;
  PERFORM scd._pass_on_rights(schema_name, table_name);
END $$;
COMMENT ON FUNCTION scd._make_views IS 'Internal: creates or replaces a dimension''s views, unless they are as wanted.';
