-- A link that the changeset had and no longer lists goes. Those of other changesets stay.
CREATE OR REPLACE FUNCTION scd._declare_fact(given text, links jsonb, declared_in text, path name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  target regclass := scd._fact_table(given, path);
  listed text[] := ARRAY(SELECT (scd._fact_column(target, link ->> 'surrogate')).name FROM jsonb_array_elements(links) link);
BEGIN
  IF cardinality(listed) > (SELECT count(DISTINCT name) FROM unnest(listed) name) THEN
    PERFORM scd._raise('22023', format('two links of fact table %s have one surrogate column', given), NULL, 'Give each link a column of its own.');
  END IF;
  PERFORM scd._add_link(link || jsonb_build_object('fact', given, 'changeset', declared_in, 'path', path)) FROM jsonb_array_elements(links) link;
  PERFORM scd._drop_link(fact_schema, fact_name, surrogate) FROM scd._link l JOIN scd._linked t USING (fact_schema, fact_name, surrogate)
  WHERE t.fact = target AND l.changeset = declared_in AND surrogate <> ALL (listed);
END $$;
COMMENT ON FUNCTION scd._declare_fact IS 'Internal: the change type scdFact.';
