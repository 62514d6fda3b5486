CREATE OR REPLACE FUNCTION scd._note_changelog(file text, mentions jsonb, path name[]) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  UPDATE scd._progress p SET changelog = file, changeset = m.changeset
  FROM (SELECT DISTINCT ON (label) label, mention ->> 'changeset' AS changeset
        FROM jsonb_array_elements(mentions) WITH ORDINALITY e (mention, position), scd._resolve('dimension', mention ->> 'dimension', path) d,
             scd._label(d.schema_name, d.table_name) label
        ORDER BY label, position DESC) m
  WHERE p.dimension = m.label AND (p.changelog, p.changeset) IS DISTINCT FROM (file, m.changeset)
$$;
COMMENT ON FUNCTION scd._note_changelog IS 'Internal: notes which changeset last declared each dimension of a changelog.';
