CREATE OR REPLACE FUNCTION scd._casting_view(r scd._registry, source regclass, source_column text, expression text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('CREATE VIEW %s AS SELECT %s FROM %s; %s', staging,
                string_agg(CASE name WHEN source_column THEN expression || ' AS ' ELSE '' END || quote_ident(name), ', '), source,
                scd._define_call(to_jsonb(r) || jsonb_build_object('source', staging, 'dimension', format('%I.%I', r.schema_name, r.table_name))))
  FROM scd._columns(source), format('%I.%I', r.schema_name, scd._beside('cast_for_', r.table_name)) staging GROUP BY staging
$$;

COMMENT ON FUNCTION scd._casting_view IS 'Internal: statements that put a view with one other column between a dimension and its source.';
