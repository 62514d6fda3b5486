CREATE OR REPLACE FUNCTION scd._age(since timestamptz) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE WHEN s >= 172800 THEN s / 86400 || ' days' WHEN s >= 7200 THEN s / 3600 || ' h' WHEN s >= 120 THEN s / 60 || ' min' ELSE s || ' s' END
  FROM CAST(extract(epoch FROM now() - since) AS bigint) s
$$;
COMMENT ON FUNCTION scd._age IS 'Internal: the time since a moment, as people say it.';
