-- The facts are the rows of a query, which has the columns of a relation. Each link is an object with arguments of scd.link.
CREATE OR REPLACE FUNCTION scd._keyed_query(relation regclass, facts text, links jsonb) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  columns text := (SELECT string_agg('f.' || quote_ident(name), ', ') FROM scd._columns(relation));
  given record;
  link jsonb;
BEGIN
  facts := '(' || facts || ')';
  FOR given IN SELECT * FROM jsonb_array_elements(links) WITH ORDINALITY l (request, n) LOOP
    -- The facts have no surrogate column yet, so the key stands in for it.
    link := scd._link_sql(scd._read_link(given.request || jsonb_build_object('fact', relation, 'surrogate', given.request #> '{key, 0}', 'path', '{}'::text[])), given.n, '{}');
    facts := scd._keyed_facts(
      format('(SELECT *, %2$s AS _first_%1$s, %3$s AS _last_%1$s FROM (SELECT *, %4$s FROM %5$s f) f)', given.n, link ->> 'first', link ->> 'last',
             replace(link ->> 'columns', ' AS _has_', ' AS _unused_') || format(', NULL::%s AS _has_%s', link #>> '{surrogate_column, base_type}', given.n), facts),
      link || '{"stays": false}', NULL, false);
    columns := columns || format(', _wanted_%s AS %I', given.n, given.request ->> 'surrogate');
  END LOOP;
  RETURN format('(SELECT %s FROM %s f)', columns, facts);
END $$;

COMMENT ON FUNCTION scd._keyed_query IS 'Internal: a subquery that gives facts the surrogate keys that links would.';
