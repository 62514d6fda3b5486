-- Not those of roles that the caller merely belongs to: a superuser must not run everyone's views unasked.
CREATE OR REPLACE FUNCTION scd._own_dimensions() RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT ARRAY(SELECT format('%I.%I', schema_name, table_name)
               FROM scd._registry JOIN scd.dimension d USING (dimension)
               WHERE d.owner = current_user AND to_regnamespace(quote_ident(schema_name)) IS NOT NULL
               ORDER BY dimension)
$$;

COMMENT ON FUNCTION scd._own_dimensions IS 'Internal: the dimensions that the calling role itself owns, less those that went with their schema.';
