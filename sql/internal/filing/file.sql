CREATE OR REPLACE FUNCTION scd._file(wanted jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  label text := wanted ->> 'dimension';
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  source regclass := scd._relation((wanted ->> 'source_schema')::name, (wanted ->> 'source_name')::name);
  names text[] := ARRAY(SELECT name FROM scd._columns(source));
  owner oid := scd._owner((wanted ->> 'schema_name')::name, (wanted ->> 'table_name')::name);
BEGIN
  PERFORM scd._owned(r) WHERE r.declared;
  IF NOT pg_has_role(owner, 'USAGE') THEN
    PERFORM scd._raise('42501', format('must be owner of table %s', label), NULL, format('Ask role %s to declare it.', owner::regrole));
  ELSIF source IS NULL THEN
    PERFORM scd._raise('42P01', format('source %s of dimension %s does not exist', scd._display((wanted ->> 'source_schema')::name, (wanted ->> 'source_name')::name), label),
                       NULL, 'Create it first.');
  ELSIF coalesce(wanted -> 'key', 'null') IN ('null', '[]') THEN
    PERFORM scd._raise('22023', format('dimension %s needs a key', label), NULL, 'Name its columns, as in key => ''{customer_id}''.');
  END IF;
  PERFORM scd._raise('42703', format('column "%s" of %s does not exist', given, source), NULL, format('Its columns are: %s.', array_to_string(names, ', ')))
  FROM unnest(scd._column_options()) option, jsonb_path_query(wanted -> option, 'lax $[*] ? (@.type() == "string")') named, LATERAL (SELECT named #>> '{}') n (given)
  WHERE lower(given) NOT IN (SELECT lower(unnest(names)));

  IF scd._same_options(r, wanted) THEN
    DELETE FROM scd._filing WHERE dimension = label;
    IF scd._shape(r) = r.shape AND scd._loss(r) IS NULL
       AND to_regprocedure(format('%I.%I(text, jsonb)', r.schema_name, scd._beside('_scd_', r.table_name))) IS NOT NULL
       AND r.views = EXISTS (SELECT FROM scd._views(r.schema_name, r.table_name) WHERE ours AND suffix = '_current') THEN
      RETURN;
    END IF;
  END IF;
  DELETE FROM scd._filing WHERE dimension = label AND (error IS NOT NULL OR request = wanted);
  INSERT INTO scd._filing (dimension, request) VALUES (label, wanted);
  PERFORM scd._raise('00000', format('the declaration of dimension %s is filed', label), 'On the portable host, the installer carries it out.',
                     format('Run "scd apply" as role %I.', current_user));
END $$;

COMMENT ON FUNCTION scd._file IS 'Internal: checks a declaration as far as SQL can, and leaves it for the installer unless it is in force.';
