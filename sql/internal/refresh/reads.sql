-- A materialized view reads nothing while it is read, and a function's body shows only if it is BEGIN ATOMIC or RETURN.
CREATE OR REPLACE FUNCTION scd._reads(source regclass) RETURNS SETOF oid
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE used (catalog, object) AS (
    SELECT 'pg_class'::regclass::oid, source::oid
    UNION
    SELECT below.* FROM used, LATERAL (
      SELECT d.refclassid, d.refobjid
      FROM pg_class v JOIN pg_rewrite r ON r.ev_class = v.oid JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
      WHERE catalog = 'pg_class'::regclass AND v.oid = object AND v.relkind = 'v'
      UNION ALL
      SELECT refclassid, refobjid FROM pg_depend WHERE catalog = 'pg_proc'::regclass AND classid = catalog AND objid = object
      UNION ALL
      SELECT catalog, inhrelid FROM pg_inherits WHERE catalog = 'pg_class'::regclass AND inhparent = object) below)
  SELECT object FROM used WHERE catalog = 'pg_class'::regclass
$$;
COMMENT ON FUNCTION scd._reads IS 'Internal: the relations that a source reads, through views and functions.';
