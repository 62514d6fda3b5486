CREATE OR REPLACE FUNCTION scd._flatten(document jsonb) RETURNS TABLE (path text, value text)
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  WITH RECURSIVE node (at, content) AS (
    SELECT e.key, e.value FROM jsonb_each(document) e
    UNION ALL
    SELECT n.at || '.' || child.name, child.content
    FROM node n,
         LATERAL (SELECT * FROM jsonb_each(CASE WHEN jsonb_typeof(n.content) = 'object' THEN n.content END)
                  UNION ALL
                  SELECT (position - 1)::text, item
                  FROM jsonb_array_elements(CASE WHEN jsonb_typeof(n.content) = 'array' THEN n.content END)
                       WITH ORDINALITY a (item, position)) child (name, content))
  SELECT at, CASE WHEN jsonb_typeof(content) IN ('object', 'array') THEN jsonb_typeof(content) ELSE content #>> '{}' END
  FROM node;
END $$;

COMMENT ON FUNCTION scd._flatten IS 'Internal: a JSON document as paths and text, so that the engine needs no parser.';
