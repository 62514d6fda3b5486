CREATE OR REPLACE FUNCTION scd._define_call(options jsonb) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('SELECT scd.define(%s);', string_agg(format('%I => %L', key, CASE type
           WHEN 'text[]'::regtype THEN ARRAY(SELECT jsonb_path_query(value, 'lax $[*]') #>> '{}')::text
           WHEN 'jsonb'::regtype THEN value::text ELSE value #>> '{}' END), ', ' ORDER BY place))
  FROM jsonb_each(options) JOIN scd._define_parameters() ON name = key WHERE value NOT IN ('null', 'false')
$$;

COMMENT ON FUNCTION scd._define_call IS 'Internal: some options as a call of scd.define. One name will do for an array.';
