CREATE OR REPLACE FUNCTION scd._facts_to_check(fact regclass, links jsonb) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  facts text := scd._facts(fact, links);
  link jsonb;
  parts text[];
BEGIN
  IF jsonb_path_exists(links, '$[*] ? (@.incremental != true)') THEN
    RETURN facts;
  END IF;
  FOR link IN SELECT jsonb_array_elements(links) LOOP
    -- With their number known, the planner takes the facts' index for a few keys, and a hash for many.
    EXECUTE format('CREATE TEMP TABLE _scd_changed_%1$s ON COMMIT DROP AS %2$s; ANALYZE pg_temp._scd_changed_%1$s', link ->> 'n', link ->> 'changed_keys');
    parts := parts || format('SELECT f.* FROM %s f WHERE %s', facts, link ->> 'is_new')
                   || format('SELECT f.* FROM %s f JOIN pg_temp._scd_changed_%2$s v%2$s ON %3$s', facts, link ->> 'n', link ->> 'matches');
  END LOOP;
  EXECUTE format('CREATE TEMP TABLE _scd_facts ON COMMIT DROP AS SELECT DISTINCT ON (_table, _address) * FROM (%s) f',
                 array_to_string(parts, ' UNION ALL '));
  RETURN 'pg_temp._scd_facts';
END $$;
COMMENT ON FUNCTION scd._facts_to_check IS 'Internal: all facts of a table or, under append_only, the new ones and those of keys that changed.';
