CREATE OR REPLACE FUNCTION scd._of_retired_row(r scd._registry, expression text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  service jsonb := r.settled -> 'service';
  ends timestamp := timestamp '2020-01-01' - (r.settled ->> 'end_gap_microseconds' || ' microseconds')::interval;
  known jsonb := (SELECT jsonb_object_agg(service ->> role, value)
                  FROM (VALUES ('valid_from', '2020-01-01'), ('valid_to', ends::text), ('current', r.settled ->> 'flag_no'),
                               ('status', 'H'), ('version', NULL)) v (role, value)
                  WHERE service ? role);
  stored text;
  generated text;
  result text;
BEGIN
  -- Its other columns could hold anything, so an expression that names one is not judged.
  SELECT string_agg(format('%L::%s AS %I', known ->> attname, format_type(atttypid, atttypmod), attname), ', ') FILTER (WHERE known ? attname),
         string_agg(format(', %s AS %I', pg_get_expr(adbin, adrelid), attname), '') FILTER (
           WHERE attgenerated <> '' AND strpos(expression, attname) > 0 AND NOT known ? attname)
  INTO stored, generated
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = scd._relation(r.schema_name, r.table_name);
  EXECUTE format('SELECT (%s)::text FROM (SELECT *%s FROM (SELECT %s) s) s', expression, generated, stored) INTO result;
  RETURN result;
EXCEPTION
  WHEN undefined_column THEN RETURN NULL;
  WHEN data_exception THEN RETURN 'error';
END $$;
COMMENT ON FUNCTION scd._of_retired_row IS 'Internal: what an expression on a dimension''s periods gives for a retired row, or "error".';
