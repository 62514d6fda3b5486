CREATE OR REPLACE FUNCTION scd._fact_column(fact regclass, given text, OUT name text, OUT quoted text, OUT type text,
                                            OUT required boolean, OUT default_value text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  SELECT c.name, quote_ident(c.name), base_type, attnotnull OR typnotnull, coalesce(pg_get_expr(adbin, adrelid), pg_get_expr(typdefaultbin, 0))
  INTO name, quoted, type, required, default_value
  FROM (SELECT *, count(*) OVER () AS matches FROM scd._columns(fact) c WHERE lower(c.name COLLATE "default") = lower(given COLLATE "default")) c
  JOIN pg_attribute ON attrelid = fact AND attname = c.name JOIN pg_type t ON t.oid = atttypid
  LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE c.name = given OR matches = 1;
  IF NOT FOUND THEN
    PERFORM scd._raise('42703', format('column "%s" of fact table %s does not exist', given, fact), NULL,
                       (SELECT format('Add it to the table, or name one of its columns: %s.', string_agg(quote_ident(c.name), ', ')) FROM scd._columns(fact) c));
  END IF;
END $$;
COMMENT ON FUNCTION scd._fact_column IS 'Internal: a fact table''s column, matched as the columns of a declaration are.';
