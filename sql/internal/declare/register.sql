CREATE OR REPLACE FUNCTION scd._register(declaration jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted scd._registry := jsonb_populate_record(
    NULL::scd._registry, declaration || jsonb_build_object('declared', true, 'declared_by', coalesce(
      -- An upgrade that follows a source must not lend that dimension the installer's right to read.
      (SELECT declaration ->> 'declared_by' FROM pg_class WHERE oid = 'scd._registry'::regclass AND pg_has_role(relowner, 'USAGE')),
      current_user)));
  -- A column that the declaration does not mention keeps its default.
  columns text := (SELECT string_agg(quote_ident(name), ', ') FROM scd._columns('scd._registry')
                   WHERE declaration ? name OR NOT has_default);
  former scd._registry := (SELECT r FROM scd._registry r WHERE dimension = wanted.dimension);
BEGIN
  wanted.shape := scd._shape(wanted);
  EXECUTE format('INSERT INTO scd._registry (%1$s) SELECT %1$s FROM (SELECT ($1).*) r
                  ON CONFLICT (dimension) DO UPDATE SET (%1$s) = (SELECT %1$s FROM (SELECT excluded.*) r)', columns)
  USING wanted;

  INSERT INTO scd._progress (dimension, table_oid, table_owner, home_oid)
  SELECT wanted.dimension, oid, pg_get_userbyid(relowner), 'scd._all_progress'::regclass
  FROM pg_class WHERE oid = scd._relation(wanted.schema_name, wanted.table_name)
  ON CONFLICT (dimension) DO UPDATE SET table_oid = excluded.table_oid, table_owner = excluded.table_owner;
  PERFORM scd._forget_mark(wanted.dimension) WHERE to_jsonb(former) - 'declared_by' <> to_jsonb(wanted) - 'declared_by';
  PERFORM scd._note_ledger(wanted.dimension);
  PERFORM scd._inherit_logs(wanted.dimension, scd._relation(wanted.schema_name, wanted.table_name)) WHERE former IS NULL;
  PERFORM scd._expire(wanted);
END $$;

COMMENT ON FUNCTION scd._register IS 'Internal: stores a declaration that the engine has carried out.';
