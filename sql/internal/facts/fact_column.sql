CREATE OR REPLACE FUNCTION scd._fact_column(fact regclass, given text, OUT name text, OUT quoted text, OUT type text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  SELECT c.name, quote_ident(c.name), base_type INTO name, quoted, type
  FROM (SELECT *, count(*) OVER () AS matches FROM scd._columns(fact) c WHERE lower(c.name) = lower(given)) c
  WHERE c.name = given OR matches = 1;
  IF NOT FOUND THEN
    PERFORM scd._raise('42703', format('column "%s" of fact table %s does not exist', given, fact), NULL,
                       (SELECT format('Add it to the table, or name one of its columns: %s.', string_agg(quote_ident(c.name), ', ')) FROM scd._columns(fact) c));
  END IF;
END $$;
COMMENT ON FUNCTION scd._fact_column IS 'Internal: a fact table''s column, matched as the columns of a declaration are.';
