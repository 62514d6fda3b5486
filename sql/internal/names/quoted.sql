CREATE OR REPLACE FUNCTION scd._quoted(relation regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = on AS $$
  SELECT format('%I.%I', nspname, relname) FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace WHERE c.oid = relation
$$;
COMMENT ON FUNCTION scd._quoted IS 'Internal: a table''s name, as the engine spells it.';
