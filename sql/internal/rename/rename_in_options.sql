CREATE OR REPLACE FUNCTION scd._rename_in_options(r scd._registry, old_source text, new_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  option text;
  renamed jsonb := to_jsonb(r);
BEGIN
  UPDATE scd.reject SET source_row = source_row - old_source || jsonb_build_object(new_name, source_row -> old_source)
  WHERE dimension = r.dimension AND source_row ? old_source;
  -- An option may spell the name in another case.
  FOREACH option IN ARRAY scd._column_options() || '{unchanged, source_columns, table_columns}'::text[] LOOP
    renamed := renamed || jsonb_build_object(option, CASE jsonb_typeof(renamed -> option)
      WHEN 'string' THEN to_jsonb(scd._renamed(renamed ->> option, old_source, new_name, r))
      WHEN 'array' THEN to_jsonb(ARRAY(SELECT scd._renamed(name, old_source, new_name, r) FROM jsonb_array_elements_text(renamed -> option) name))
      WHEN 'object' THEN (SELECT jsonb_object_agg(scd._renamed(key, old_source, new_name, r), value) FROM jsonb_each(renamed -> option)) END);
  END LOOP;
  -- unknown_member is one object, or a list of them.
  renamed := renamed || jsonb_build_object('unknown_member', (
    SELECT CASE jsonb_typeof(r.unknown_member) WHEN 'array' THEN jsonb_agg(member) ELSE jsonb_agg(member) -> 0 END
    FROM jsonb_path_query(r.unknown_member, 'lax $[*]') given,
         LATERAL (SELECT coalesce(jsonb_object_agg(scd._renamed(key, old_source, new_name, r), value), '{}') FROM jsonb_each(given)) m (member)));
  PERFORM scd._register(jsonb_set(renamed, '{settled, carried}', (
    SELECT jsonb_agg(CASE WHEN c ->> 'source' = old_source THEN c || jsonb_build_object('name', new_name, 'source', new_name) ELSE c END)
    FROM jsonb_array_elements(r.settled -> 'carried') c)));
  -- Plans have the old name, and the source may have changed in other ways too.
  UPDATE scd._registry SET shape = NULL WHERE dimension = r.dimension;
END $$;
COMMENT ON FUNCTION scd._rename_in_options IS 'Internal: gives a column of the source another name in a declaration and in its rejected rows.';
