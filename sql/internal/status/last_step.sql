-- Anyone can log a step under any name, so only those of a role that may write the table count.
CREATE OR REPLACE FUNCTION scd._last_step(label text, relation regclass) RETURNS SETOF scd.refresh_step
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT * FROM scd.refresh_step
  WHERE name = label AND status <> 'waiting' AND has_table_privilege(to_regrole(quote_ident(run_by)), relation, 'UPDATE') IS NOT FALSE
  ORDER BY refresh_at DESC LIMIT 1
$$;
COMMENT ON FUNCTION scd._last_step IS 'Internal: what the latest refresh did about a dimension or a fact table.';
