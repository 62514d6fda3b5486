CREATE OR REPLACE FUNCTION scd._rename_dimension(r scd._registry, new_schema name, new_name name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  label text := scd._label(new_schema, new_name);
  ledger regclass := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  prefix text;
  routine regprocedure;
  reader regrole;
  object record;
BEGIN
  PERFORM scd._claim(label);
  -- A table that was renamed by hand has only to be followed.
  IF label IN (SELECT dimension FROM scd._registry)
     OR scd._relation(new_schema, new_name) IS NOT NULL AND scd._relation(r.schema_name, r.table_name) IS NOT NULL THEN
    PERFORM scd._raise('42P07', format('cannot rename dimension %s, since %s exists', r.dimension, label), NULL,
                       concat('Choose another name. Or, if that one is not needed, run: ',
                              (SELECT format('SELECT scd.undefine(%L, purge => true); ', label) FROM scd._registry WHERE dimension = label),
                              format('DROP TABLE IF EXISTS %I.%I;', new_schema, new_name)));
  END IF;
  -- Citus needs one connection to each worker for these changes.
  PERFORM set_config('citus.multi_shard_modify_mode', 'sequential', true) WHERE r.distribute_by IS NOT NULL;
  UPDATE scd._registry SET declared_by = current_user WHERE dimension = r.dimension;
  UPDATE scd.run SET dimension = label WHERE dimension = r.dimension;
  UPDATE scd._link_target SET dimension = label WHERE dimension = r.dimension;
  UPDATE scd._progress SET former_names = array_remove(former_names, label) || r.dimension WHERE dimension = r.dimension;
  DELETE FROM scd._attempt WHERE dimension = r.dimension;
  -- The declaration that follows makes these anew.
  FOR routine IN SELECT to_regprocedure(format(signature, r.schema_name, scd._beside(kind, r.table_name)))
                 FROM (VALUES ('_scd_', '%I.%I(text, jsonb)'), ('_scdrun_', '%I.%I(integer, jsonb)')) f (kind, signature) LOOP
    CONTINUE WHEN routine IS NULL;
    EXECUTE 'DROP FUNCTION ' || routine;
  END LOOP;
  PERFORM scd._check_view_names(new_schema, new_name) WHERE r.views;
  FOR object IN SELECT * FROM scd._views(r.schema_name, r.table_name) WHERE ours LOOP
    IF object.kind = 'VIEW' THEN
      PERFORM scd._move(object.name::regclass, new_schema, scd._view_name(new_name, object.suffix));
    ELSE
      routine := object.name;
      EXECUTE format('ALTER FUNCTION %s SET SCHEMA %I', routine, new_schema);
      PERFORM scd._execute(format('ALTER FUNCTION %s RENAME TO %I', routine, scd._view_name(new_name, object.suffix))) WHERE new_name <> r.table_name;
    END IF;
  END LOOP;
  -- Indexes come last, since they move with their table.
  FOREACH prefix IN ARRAY '{"",_scd_,_scdlog_,_scdrun_,_scdkey_,_scdrow_}'::text[] LOOP
    PERFORM scd._move(scd._relation(CASE WHEN prefix IN ('_scdkey_', '_scdrow_') THEN new_schema ELSE r.schema_name END, scd._beside(prefix, r.table_name)),
                      new_schema, scd._beside(prefix, new_name));
  END LOOP;
  UPDATE scd._registry SET dimension = label, schema_name = new_schema, table_name = new_name, shape = NULL WHERE dimension = r.dimension;
  FOR reader IN SELECT grantee FROM pg_class, aclexplode(relacl) WHERE oid = ledger
                UNION SELECT grantee FROM pg_attribute, aclexplode(attacl) WHERE attrelid = ledger LOOP
    CONTINUE WHEN reader = 0 OR has_schema_privilege(reader, new_schema, 'USAGE');
    EXECUTE format('GRANT USAGE ON SCHEMA %I TO %s', new_schema, reader);
    IF NOT has_schema_privilege(reader, new_schema, 'USAGE') THEN
      PERFORM scd._raise('42501', format('role %s would lose its rights on dimension %s', reader, label), NULL,
                         format('The schema''s owner must first run GRANT USAGE ON SCHEMA %I TO %s.', new_schema, reader));
    END IF;
  END LOOP;
  PERFORM scd._move_jobs(r, x) FROM scd._registry x WHERE dimension = label;
END $$;
COMMENT ON FUNCTION scd._rename_dimension IS 'Internal: gives a dimension, and all that is kept of it, another name.';
