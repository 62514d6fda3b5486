-- Each fact has its address or else its number of copies, and for each link its key, its time and its surrogate key.
CREATE OR REPLACE FUNCTION scd._facts_to_check(fact regclass, links jsonb, incremental boolean) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  tables oid[] := scd._fact_tables(fact);
  inputs text;
  aliases text;
  times text;
  addressed text;
  facts text;
  link record;
  parts text[];
BEGIN
  SELECT string_agg(l.columns, ', '), string_agg(l.aliases, ', '), string_agg(format('%s AS _first_%s, %s AS _last_%2$s', first, n, last), ', ')
  INTO inputs, aliases, times FROM jsonb_to_recordset(links) l (n int, columns text, aliases text, first text, last text);
  IF tables IS NULL THEN
    PERFORM scd._beside_facts(links -> 0, 'fill', format('SELECT *, count(*) AS _copies, %s FROM (SELECT %s FROM %s f) f GROUP BY %s',
                                                         times, inputs, scd._quoted(fact), aliases), 'pg_temp._scd_facts');
    RETURN 'pg_temp._scd_facts';
  END IF;
  addressed := format('(SELECT *, 1 AS _copies, %s FROM (SELECT f.tableoid AS _table, f.ctid AS _address, f.xmin AS _written_by, %s FROM %s f',
                      times, inputs, fact);
  facts := addressed || ') f)';
  IF NOT incremental OR jsonb_path_exists(links, '$[*] ? (@.incremental != true)') THEN
    RETURN facts;
  END IF;
  -- A partition that was away has missed what changed meanwhile.
  parts := ARRAY(SELECT format('SELECT * FROM %s WHERE %s) f) f', addressed, scd._in_partition(t)) FROM unnest(tables) t
                 WHERE EXISTS (SELECT FROM jsonb_array_elements(links) l WHERE NOT l -> 'seen_tables' ? t::text));
  FOR link IN SELECT * FROM jsonb_to_recordset(links) l (n int, changed_keys text, is_new text, matches text, no_key text) LOOP
    -- With their number known, the planner takes the facts' index for a few keys, and a hash for many.
    EXECUTE format('CREATE TEMP TABLE _scd_changed_%1$s ON COMMIT DROP AS %2$s; ANALYZE pg_temp._scd_changed_%1$s', link.n, link.changed_keys);
    parts := parts || format('SELECT f.* FROM %s f WHERE %s', facts, link.is_new)
                   || format('SELECT f.* FROM %s f JOIN pg_temp._scd_changed_%s v ON %s', facts, link.n, link.matches);
    -- A fact with no key may point at a row that has gone.
    IF scd._evaluate(format('SELECT bool_or(_deleted) AS deleted FROM pg_temp._scd_changed_%s', link.n)) @> '{"deleted": true}' THEN
      parts := parts || format('SELECT f.* FROM %s f WHERE %s', facts, link.no_key);
    END IF;
  END LOOP;
  PERFORM scd._fill('pg_temp._scd_facts', format('SELECT DISTINCT ON (_table, _address) * FROM (%s) f', array_to_string(parts, ' UNION ALL ')));
  RETURN 'pg_temp._scd_facts';
END $$;
COMMENT ON FUNCTION scd._facts_to_check IS 'Internal: all facts of a table or, under append_only, the new ones and those of keys that changed.';
