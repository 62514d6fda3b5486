CREATE OR REPLACE FUNCTION scd._new_columns(r scd._registry) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  r.source_columns := coalesce(r.source_columns, ARRAY(SELECT jsonb_array_elements_text(r.settled -> 'source_names')));
  RETURN CASE WHEN scd._shape(r) = r.shape THEN ARRAY(
    SELECT name FROM scd._columns(scd._relation(r.source_schema, r.source_name))
    WHERE r.track IS NULL AND name <> ALL (r.source_columns)
      AND NOT EXISTS (SELECT FROM unnest(lower(r.exclude::text)::text[]) excluded WHERE lower(name) = excluded OR right(excluded, 1) = '*' AND lower(name) ^@ left(excluded, -1))) END;
END $$;

COMMENT ON FUNCTION scd._new_columns IS 'Internal: the columns that a dimension has yet to take from its source, or NULL if more than that has changed.';
