CREATE OR REPLACE FUNCTION scd._source_relations(source regclass) RETURNS SETOF oid
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp ROWS 5 AS $$
  WITH RECURSIVE used (relation) AS (
    SELECT source::oid
    UNION
    SELECT below.relation FROM used, LATERAL (
      SELECT d.refobjid
      FROM pg_class v JOIN pg_rewrite r ON r.ev_class = v.oid
      JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
      WHERE v.oid = used.relation AND v.relkind = 'v'
      UNION ALL
      SELECT inhrelid FROM pg_inherits WHERE inhparent = used.relation) below (relation))
  SELECT relation FROM used
$$;
COMMENT ON FUNCTION scd._source_relations IS 'Internal: a source, and the views, tables and partitions beneath it.';
