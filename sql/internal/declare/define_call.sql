CREATE OR REPLACE FUNCTION scd._define_call(r scd._registry, changes jsonb) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('SELECT scd.define(%s);', string_agg(format('%s => %L', name, CASE type
           WHEN 'text[]'::regtype THEN ARRAY(SELECT jsonb_array_elements_text(value))::text WHEN 'jsonb'::regtype THEN value::text ELSE value #>> '{}' END), ', ' ORDER BY place))
  FROM pg_proc, unnest(proargnames, proargtypes::oid[]) WITH ORDINALITY parameter (name, type, place),
       jsonb_extract_path(to_jsonb(r) || jsonb_build_object('dimension', format('%I.%I', r.schema_name, r.table_name),
                                                            'source', format('%I.%I', r.source_schema, r.source_name)) || changes, name) value
  WHERE proname = 'define' AND pronamespace = 'scd'::regnamespace AND value NOT IN ('null', 'false')
$$;

COMMENT ON FUNCTION scd._define_call IS 'Internal: a stored declaration, with some changes, as a call of scd.define.';
