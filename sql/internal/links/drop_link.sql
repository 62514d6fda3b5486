CREATE OR REPLACE FUNCTION scd._drop_link(fact_schema name, fact_name name, surrogate text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  WITH gone AS (DELETE FROM scd._link l WHERE (l.fact_schema, l.fact_name, l.surrogate) = ($1, $2, $3) RETURNING marker)
  SELECT count(scd._drop_marker(marker)) FROM gone
$$;
COMMENT ON FUNCTION scd._drop_link IS 'Internal: deletes a link and its marker.';
