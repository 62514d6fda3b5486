-- A changelog that gives a dimension another name would start a second, empty one, and leave the first behind.
-- One that takes the schema from a property or the search_path may keep the same dimension in several schemas.
CREATE OR REPLACE FUNCTION scd._check_changelog(file text, mentions jsonb, path name[]) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  edit record;
BEGIN
  WITH mention AS (
    SELECT m.*, scd._label(d.schema_name, d.table_name) AS label, scd._label(f.schema_name, f.table_name) AS former,
           d.schema_name, spelt_out AND cardinality(parse_ident(dimension)) = 2 AS fixes_schema,
           s.schema_name AS source_schema, s.table_name AS source_name
    FROM jsonb_to_recordset(mentions) m (changeset text, dimension text, source text, renamed_from text, due boolean, spelt_out boolean, edited boolean),
         scd._resolve('dimension', dimension, path) d, scd._resolve('renamed_from', coalesce(renamed_from, dimension), path) f,
         scd._resolve('source', coalesce(source, dimension), path) s)
  SELECT r.dimension AS old, m.label AS new, substring(file FROM '[^/]*$') AS file INTO edit
  FROM scd._registry r JOIN scd._progress p USING (dimension), mention m,
       LATERAL (SELECT (r.source_schema, r.source_name) = (m.source_schema, m.source_name)) s (same_source)
  WHERE r.declared AND NOT EXISTS (SELECT FROM mention other WHERE r.dimension IN (other.label, other.former))
    AND (r.schema_name = m.schema_name OR m.fixes_schema) AND scd._relation(r.schema_name, scd._beside('_scd_', r.table_name)) IS NOT NULL
    AND m.due AND NOT EXISTS (SELECT FROM scd._registry x WHERE x.declared AND x.dimension IN (m.label, m.former))
    -- Releases before 3 did not note who declared a dimension.
    AND CASE WHEN p.changelog IS NULL THEN m.edited AND same_source
             ELSE right(file, length(p.changelog) + 1) = '/' || p.changelog
                  AND (p.changeset = m.changeset OR same_source AND p.changeset NOT IN (SELECT changeset FROM mention)) END
  ORDER BY same_source DESC LIMIT 1;
  IF FOUND THEN
    PERFORM scd._raise('55000', format('changelog %s now declares dimension %s in place of %s', edit.file, edit.new, edit.old),
                       format('That would start an empty table, and leave the history in %s.', edit.old),
                       format('To rename it, add renamedFrom: %s (in SQL, renamed_from). To keep both, declare both. To start anew, first run SELECT scd.undefine(%1$L).',
                              edit.old));
  END IF;
END $$;
COMMENT ON FUNCTION scd._check_changelog IS 'Internal: refuses a changelog in which a dimension has got another name without renamed_from.';
