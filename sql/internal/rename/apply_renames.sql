-- The names in a request that the dimension may have had before. Where it never had them, nothing happens.
CREATE OR REPLACE FUNCTION scd._apply_renames(request jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  label text := request ->> 'dimension';
  former scd._registry := (SELECT x FROM scd._registry x WHERE dimension = request ->> 'former_dimension' AND dimension <> label AND declared);
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  pending jsonb := nullif(request -> 'renamed_columns', 'null');
  source_table regclass := scd._relation((request ->> 'source_schema')::name, (request ->> 'source_name')::name);
  pair record;
  renamed text[] := '{}';
BEGIN
  -- The old name may have gone to another dimension since.
  IF former.dimension IS NOT NULL AND r.renamed_from IS DISTINCT FROM request ->> 'renamed_from' THEN
    PERFORM scd._take_turn(former.dimension, (request ->> 'source_schema')::name, (request ->> 'source_name')::name, true);
    PERFORM scd._rename_dimension(x, (request ->> 'schema_name')::name, (request ->> 'table_name')::name)
    FROM scd._registry x WHERE dimension = former.dimension AND declared;
  END IF;
  -- One pair may free the name that another needs.
  WHILE pending <> '{}' LOOP
    r := (SELECT x FROM scd._registry x WHERE dimension = label AND declared AND scd._owns(schema_name, table_name, declared_by));
    SELECT e.key, c.*, s.name AS new_name, t.name IS NOT NULL AS taken INTO pair
    FROM jsonb_each_text(pending) e
    JOIN (SELECT name, x.source FROM jsonb_to_recordset(r.settled -> 'carried') x (name text, source text)
          UNION ALL
          SELECT NULL, jsonb_path_query(to_jsonb(r) -> option, 'lax $[*]') #>> '{}' FROM unnest(scd._column_options()) option
         ) c (old_name, old_source) ON lower(old_source) = lower(e.key) AND old_source <> ALL (renamed)
    JOIN scd._columns(source_table) s ON lower(s.name) = lower(scd._last_name(pending, e.key, source_table)) AND s.name <> old_source
    LEFT JOIN scd._columns(scd._relation(r.schema_name, r.table_name)) t ON t.name = s.name
    -- Once a pair is stored, its old name may be another column's.
    WHERE r.renamed_columns ->> e.key IS DISTINCT FROM e.value OR old_source NOT IN (SELECT name FROM scd._columns(source_table))
    ORDER BY taken, lower(s.name) IN (SELECT lower(jsonb_object_keys(pending))), old_name IS NULL, old_source <> e.key, s.name <> e.value LIMIT 1;
    EXIT WHEN NOT FOUND OR scd._relation(r.schema_name, r.table_name) IS NULL;
    PERFORM scd._take_turn(label, (request ->> 'source_schema')::name, (request ->> 'source_name')::name, true);
    IF pair.old_name IS NULL THEN
      PERFORM scd._rename_in_options(r, pair.old_source, pair.new_name);
    ELSE
      PERFORM scd._rename_column(r, pair.old_name, pair.new_name);
    END IF;
    pending := pending - pair.key;
    renamed := renamed || pair.new_name;
  END LOOP;
END $$;
COMMENT ON FUNCTION scd._apply_renames IS 'Internal: carries out the options renamed_from and renamed_columns.';
