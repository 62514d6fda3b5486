-- A link waits while its dimension is not declared, or has gone with its schema.
CREATE OR REPLACE FUNCTION scd._links_of(target regclass) RETURNS SETOF scd._all_links
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  link scd._all_links;
BEGIN
  FOR link IN
    SELECT DISTINCT ON (surrogate) l.* FROM scd._link l JOIN scd._linked t USING (fact_schema, fact_name, surrogate) JOIN scd._registry r USING (dimension)
    WHERE t.fact = target AND r.declared AND to_regnamespace(quote_ident(r.schema_name)) IS NOT NULL
    ORDER BY surrogate, meant DESC, same_table DESC
  LOOP
    IF (link.fact_schema, link.fact_name, link.surrogate) IN (SELECT fact_schema, fact_name, surrogate FROM scd._linked WHERE NOT meant) THEN
      PERFORM scd._raise('42501', format('the link in column "%s" of %s was made for another role''s table of that name', link.surrogate, target),
                         format('Role %I made it, to dimension %s.', link.linked_by, link.dimension), 'Link that column yourself, or unlink it.');
    END IF;
    link.fact_oid := target;
    PERFORM scd._check_link(link, target);
    RETURN NEXT link;
  END LOOP;
END $$;
COMMENT ON FUNCTION scd._links_of IS 'Internal: the links that a refresh keys a fact table by, each checked again.';
