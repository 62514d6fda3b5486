-- Keying a table runs its owner's triggers. So a fact table is taken only if the caller names it, or owns it, or has
-- named a dimension of its owner. A name that is neither a dimension nor a fact table has no kind.
CREATE OR REPLACE FUNCTION scd._refreshed(names text[], path name[]) RETURNS TABLE (kind text, name text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH named AS MATERIALIZED (
    SELECT CASE WHEN label IN (SELECT dimension FROM scd.dimension) OR scd._relation(schema_name, table_name) IS NOT NULL THEN label
                ELSE coalesce((SELECT min(t.label) FROM scd._linked t WHERE given.label = ANY (t.known_as) AND t.fact IS NOT NULL), label) END AS label
    FROM (SELECT n.*, scd._label(schema_name, table_name) AS label FROM unnest(names) spelt, scd._resolve('name', scd._present_name(spelt), path) n) given),
  merged AS MATERIALIZED (
    SELECT dimension, owner FROM scd.dimension JOIN scd._registry USING (dimension)
    WHERE CASE WHEN names IS NULL THEN owner = current_user ELSE dimension IN (TABLE named) END
      AND to_regnamespace(quote_ident(schema_name)) IS NOT NULL)
  SELECT 'dimension', dimension FROM merged
  UNION
  SELECT 'fact', f.fact FROM scd.fact f JOIN scd._linked t ON t.label = f.fact LEFT JOIN merged m USING (dimension)
  WHERE (t.fact IS NOT NULL OR to_regnamespace(quote_ident(fact_schema)) IS NOT NULL)
    AND CASE WHEN names IS NULL THEN f.owner = current_user
             ELSE f.fact IN (TABLE named) OR owns AND m.dimension IS NOT NULL AND f.owner IN (current_user, m.owner) END
  UNION
  SELECT NULL, label FROM named WHERE label NOT IN (SELECT dimension FROM scd.dimension UNION SELECT fact FROM scd.fact)
$$;
COMMENT ON FUNCTION scd._refreshed IS 'Internal: the dimensions and fact tables that a refresh takes. None has lost its schema.';
