CREATE OR REPLACE FUNCTION scd._plan_refresh(names text[], path name[]) RETURNS TABLE (kind text, name text, needs text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  merged text[];
  keyed text[];
  unknown text;
  -- For each dimension still to be placed, the others that its source reads.
  waiting jsonb;
  ready text[];
BEGIN
  SELECT array_agg(r.name) FILTER (WHERE r.kind = 'dimension'), array_agg(r.name) FILTER (WHERE r.kind = 'fact'), min(r.name) FILTER (WHERE r.kind IS NULL)
  INTO merged, keyed, unknown FROM scd._refreshed(names, path) r;
  IF unknown IS NOT NULL THEN
    PERFORM scd._raise('42704', format('%s is neither a declared dimension nor a linked fact table', unknown), NULL, 'scd.dimension and scd.fact list those that are.');
  END IF;
  WITH direct AS MATERIALIZED (
    SELECT r.dimension AS reader, other.dimension AS read
    FROM scd._registry r, scd._reads(scd._relation(r.source_schema, r.source_name)) relation
    JOIN (SELECT dimension, scd._relation(schema_name, table_name) AS own FROM scd._registry WHERE declared OFFSET 0) other ON own = relation
    WHERE r.dimension = ANY (merged) AND other.dimension = ANY (merged) AND other.dimension <> r.dimension)
  SELECT coalesce(jsonb_object_agg(d, ARRAY(SELECT read FROM direct WHERE reader = d ORDER BY 1)), '{}') INTO waiting FROM unnest(merged) d;
  WHILE waiting <> '{}' LOOP
    ready := ARRAY(SELECT key FROM jsonb_each(waiting) WHERE NOT waiting ?| ARRAY(SELECT jsonb_array_elements_text(value)) ORDER BY 1);
    IF ready = '{}' THEN
      PERFORM scd._raise('55000', 'the sources of some dimensions read each other in a cycle', (
        WITH RECURSIVE reach (origin, reached) AS (
          SELECT key, jsonb_array_elements_text(value) FROM jsonb_each(waiting)
          UNION
          SELECT origin, jsonb_array_elements_text(waiting -> reached) FROM reach)
        SELECT format('Its members are %s.', string_agg(origin, ', ' ORDER BY origin)) FROM reach WHERE origin = reached),
        'Let one of their sources read a staging table instead, or refresh them in separate calls.');
    END IF;
    RETURN QUERY SELECT 'dimension', d, ARRAY(SELECT jsonb_array_elements_text(waiting -> d)) FROM unnest(ready) d;
    waiting := waiting - ready;
  END LOOP;
  RETURN QUERY SELECT 'fact', fact, array_agg(DISTINCT dimension) FROM scd.fact WHERE fact = ANY (keyed) GROUP BY fact ORDER BY fact;
END $$;
COMMENT ON FUNCTION scd._plan_refresh IS 'Internal: the steps of a refresh in their order, each with the dimensions that it needs.';
