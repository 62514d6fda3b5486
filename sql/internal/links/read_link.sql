CREATE OR REPLACE FUNCTION scd._read_link(request jsonb) RETURNS scd._all_links
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  link scd._all_links := jsonb_populate_record(NULL::scd._all_links, request);
  path name[] := ARRAY(SELECT jsonb_array_elements_text(request -> 'path'));
BEGIN
  link.dimension := (scd._lookup(link.dimension, path)).dimension;
  link.fact_oid := scd._fact_table(request ->> 'fact', path);
  SELECT nspname, relname INTO link.fact_schema, link.fact_name FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace WHERE c.oid = link.fact_oid;
  link.surrogate := (scd._fact_column(link.fact_oid, link.surrogate)).name;
  link.key := ARRAY(SELECT (scd._fact_column(link.fact_oid, part)).name FROM unnest(link.key) part);
  link.occurred_at := CASE WHEN link.occurred_at IS NOT NULL THEN (scd._fact_column(link.fact_oid, link.occurred_at)).name END;
  link.infer := link.infer IS TRUE;
  link.append_only := link.append_only IS TRUE;
  link.early_facts := lower(link.early_facts);
  IF link.early_facts NOT IN ('first', 'unknown') THEN
    PERFORM scd._raise('22023', format('early_facts %L is not known', link.early_facts), NULL,
                       'Use first, which gives a fact from before its key''s first version that version, or unknown.');
  END IF;
  RETURN link;
END $$;
COMMENT ON FUNCTION scd._read_link IS 'Internal: the arguments of scd.link or scd.assign_keys, with each name as its table spells it.';
