CREATE OR REPLACE FUNCTION scd._last_name(renames jsonb, old text, source regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE chain (name) AS (
    SELECT renames ->> old
    UNION
    SELECT renames ->> name FROM chain WHERE renames ? name AND lower(name) NOT IN (SELECT lower(c.name) FROM scd._columns(source) c))
  SELECT min(name) FROM chain WHERE lower(name) IN (SELECT lower(c.name) FROM scd._columns(source) c)
$$;
COMMENT ON FUNCTION scd._last_name IS 'Internal: the name that a column has in its source after one rename or several, or NULL.';
