CREATE OR REPLACE FUNCTION scd._rename_column(r scd._registry, given text, new_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  old_name text;
  carried jsonb;
  old_source text;
  target regclass := scd._relation(r.schema_name, r.table_name);
  ledger regclass := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  journal regclass := scd._relation(r.schema_name, scd._beside('_scdlog_', r.table_name));
  beside regclass;
BEGIN
  PERFORM scd._hold_release(), scd._claim(r.dimension), scd._check_objects(r, false);
  r := scd._lookup(format('%I.%I', r.schema_name, r.table_name), '{}');
  old_name := scd._carried_column(r, given);
  carried := (SELECT c FROM jsonb_array_elements(r.settled -> 'carried') c WHERE c ->> 'name' = old_name);
  old_source := coalesce(carried ->> 'source', old_name);
  IF (octet_length(new_name) BETWEEN 1 AND 63) IS NOT TRUE THEN
    PERFORM scd._raise('22023', 'new is not a column name of 1 to 63 bytes', NULL, 'Give the name that the source has now.');
  ELSIF EXISTS (SELECT FROM scd._columns(target) WHERE name = new_name) THEN
    PERFORM scd._raise('42701', format('dimension %s already has a column "%s"', r.dimension, new_name), NULL,
                       'Choose another name, or rename that column first.');
  ELSIF journal IS NULL THEN
    PERFORM scd._raise('55000', format('dimension %s has no journal yet', r.dimension), NULL, 'Run "scd apply" as its owner.');
  END IF;

  EXECUTE format('ALTER TABLE %s RENAME %I TO %I', target, old_name, new_name);
  PERFORM scd._execute(format('ALTER VIEW %s RENAME %I TO %I', v.name, old_name, new_name))
  FROM scd._views(r.schema_name, r.table_name) v JOIN pg_attribute ON attrelid = CASE kind WHEN 'VIEW' THEN v.name::regclass END AND attname = old_name
  WHERE ours;
  FOR beside IN SELECT attrelid FROM pg_attribute
                WHERE attrelid IN (ledger, journal) AND attname = scd._work_name(old_name)
  LOOP
    EXECUTE format('ALTER TABLE %s RENAME %I TO %I', beside, scd._work_name(old_name), scd._work_name(new_name));
  END LOOP;
  PERFORM scd._rename_in_marks(ledger, old_name, new_name);
  EXECUTE format('UPDATE %s SET _old = jsonb_set(_old - %2$L, ARRAY[%3$L], _old -> %2$L) WHERE _old ? %2$L', journal, old_name, new_name);
  PERFORM scd._rename_in_options(r, old_source, new_name);
END $$;

COMMENT ON FUNCTION scd._rename_column IS 'Internal: scd.rename_column.';
