-- keeps says whether the column could stay as it is, since it holds every value of the new type.
CREATE OR REPLACE FUNCTION scd._retype(label text, source regclass, source_column text, column_name text, ledger_column text,
                                       old text, new text, keeps boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  target regclass := scd._relation(r.schema_name, r.table_name);
  ledger regclass := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  journal regclass := scd._relation(r.schema_name, scd._beside('_scdlog_', r.table_name));
  is_key boolean := column_name = ANY (scd._key_columns(r));
  stored text := format('SELECT %I::%s AS v FROM %s UNION ALL SELECT %I FROM %s UNION ALL SELECT (_old ->> %1$L)::%2$s FROM %6$s',
                        column_name, old, target, ledger_column, ledger, journal);
  present text := format('SELECT %I AS v FROM %s', source_column, source);
  refusal text := format('column "%s" of %s is of type %s, which dimension %s cannot take', source_column, source, new, label);
  numbers text := '^(smallint|integer|bigint|numeric|real|double)[^[]*$';
  type text := CASE new WHEN 'json' THEN 'jsonb' ELSE new END;
  conversion text := CASE WHEN r.distribute_by IS NOT NULL THEN '%1$s::' || type ELSE scd._conversion(stored, present, old, type) END;
  any_text boolean := old IN ('text', 'character varying');
  refused boolean := false;
  example text;
  statements text;
  views record;
BEGIN
  IF new ~ '^(text|character)' AND old !~ '^(text|character)' THEN
    EXECUTE format('SELECT v FROM (SELECT DISTINCT v FROM (%s) present WHERE v NOT IN (SELECT %s FROM (%s) stored WHERE v IS NOT NULL) LIMIT 1000) other
                    WHERE scd._respelled(v, %L) IN (SELECT v::text FROM (%3$s) stored) LIMIT 1', present, format(coalesce(conversion, 'v::text'), 'v'), stored, old) INTO example;
    PERFORM scd._raise('42804', refusal, format('It spells stored values in another way, as in "%s", so each would look like a change.', example),
                       'To read it as before, run: ' || scd._casting_view(r, source, source_column, format('%I::%s', source_column, old)))
    WHERE example IS NOT NULL;
  END IF;
  IF conversion IS NOT NULL THEN
    NULL;
  ELSIF keeps AND NOT any_text THEN
    RETURN;
  ELSIF any_text THEN
    EXECUTE format('SELECT v FROM (SELECT DISTINCT v FROM (%s) stored) stored WHERE v <> scd._respelled(v, %L) LIMIT 1', stored, new) INTO example;
    IF example IS NULL THEN
      RETURN;
    END IF;
    SELECT old, format('scd._respelled(%%1$s, %L)', new) INTO type, conversion;
  ELSE
    type := CASE WHEN old ~ numbers AND new ~ numbers THEN 'numeric' ELSE 'text' END;
    conversion := '%1$s::text::' || type;
    refused := type = 'text' AND (old !~ '^character' OR new !~ '^character');
  END IF;

  statements := concat_ws(' ',
    format('ALTER TABLE %s ALTER %I TYPE %s%s USING %s;', target, column_name, type, collated, format(conversion, quote_ident(column_name))),
    string_agg(format('ALTER TABLE %s ALTER %I TYPE %s%s USING %s;', beside, ledger_column, type, collated, format(conversion, quote_ident(ledger_column))), ' '),
    scd._converting_patches(ledger, column_name, old, conversion),
    format('UPDATE %s SET _old = _old || jsonb_build_object(%2$L, %3$s::text) WHERE _old ? %2$L;',
           journal, column_name, format(conversion, format('(_old ->> %L)::%s', column_name, old))))
  FROM unnest(ARRAY[ledger, CASE WHEN is_key THEN journal END]) beside,
       (SELECT max(' COLLATE ' || collated_as) FROM scd._columns(target)
        WHERE name = column_name AND (SELECT typcollation <> 0 FROM pg_type WHERE oid = type::regtype)) c (collated)
  WHERE beside IS NOT NULL GROUP BY collated;
  SELECT string_agg(dropping, ' ' ORDER BY depth DESC) AS dropping, string_agg(making, ' ' ORDER BY depth) AS making,
         string_agg(name, ', ' ORDER BY name) FILTER (WHERE name NOT IN (SELECT v.name FROM scd._views(r.schema_name, r.table_name) v WHERE ours)) AS others
  INTO views FROM scd._dependents(ARRAY[target, ledger], ARRAY[column_name, ledger_column]);
  IF refused THEN
    PERFORM scd._raise('42804', refusal, format('Some stored values of type %s have no exact form in it. If you know how they convert, alter the dimension''s column with USING, and its ledger follows.', old),
                       concat_ws(' ', 'To keep old and new values as text, run:', views.dropping, statements, views.making));
  ELSIF views.others IS NOT NULL THEN
    PERFORM scd._raise('55000', format('a view keeps column "%s" of dimension %s from changing its type', column_name, label),
                       format('It is used by %s.', views.others), concat_ws(' ', 'Run:', views.dropping, statements, views.making));
  END IF;
  PERFORM scd._drop_views(r.schema_name, r.table_name) WHERE views.dropping IS NOT NULL;
  EXECUTE statements;
END $$;

COMMENT ON FUNCTION scd._retype IS 'Internal: gives a column of a dimension a type that holds both its stored values and its source''s, or refuses.';
