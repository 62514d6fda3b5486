CREATE OR REPLACE FUNCTION scd._facts(fact regclass, links jsonb) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('(SELECT f.tableoid AS _table, f.ctid AS _address, f.xmin AS _written_by, %s FROM %s f)', string_agg(link ->> 'columns', ', '), fact)
  FROM jsonb_array_elements(links) link
$$;
COMMENT ON FUNCTION scd._facts IS 'Internal: SQL for the facts of a table, with the key, the time and the surrogate key of each link.';
