CREATE OR REPLACE FUNCTION scd._same_options(r scd._registry, request jsonb) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT r.declared IS TRUE AND NOT EXISTS (
    SELECT FROM jsonb_each_text(to_jsonb(r) - '{settled, shape, source_columns, table_columns, declared, declared_by}'::text[]) stored
    JOIN jsonb_each_text(to_jsonb(jsonb_populate_record(NULL::scd._registry, request))) wanted USING (key)
    WHERE stored.value IS DISTINCT FROM CASE WHEN key IN ('on_missing', 'on_bad_row', 'layout') THEN lower(wanted.value) ELSE wanted.value END)
$$;

COMMENT ON FUNCTION scd._same_options IS 'Internal: whether a request has the options that are in force.';
