CREATE OR REPLACE FUNCTION scd._check_types(r scd._registry, given jsonb) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  c record;
BEGIN
  FOR c IN SELECT name, declared_type FROM scd._columns(scd._relation(r.schema_name, r.table_name)) WHERE given ? name LOOP
    BEGIN
      EXECUTE format('SELECT v FROM jsonb_to_record($1) m (v %s)', c.declared_type) USING jsonb_build_object('v', given -> c.name);
    EXCEPTION WHEN data_exception OR integrity_constraint_violation THEN
      PERFORM scd._raise(SQLSTATE, format('column "%s" of dimension %s cannot hold %s', c.name, r.dimension, given -> c.name),
                         format('It is of type %s.', c.declared_type), 'Give a value of that type.');
    END;
  END LOOP;
END $$;
COMMENT ON FUNCTION scd._check_types IS 'Internal: refuses JSON values that do not fit the columns that they are given for.';
