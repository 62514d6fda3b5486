CREATE OR REPLACE FUNCTION scd._infer_members(link scd._all_links, path name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET extra_float_digits = 1
SET jit = off SET random_page_cost = 1.1 AS $$
DECLARE
  links jsonb;
BEGIN
  -- A loader may hold either table, and want the other next.
  PERFORM scd._take_turn(link.dimension, nspname, relname, false) FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace WHERE c.oid = link.fact_oid;
  links := jsonb_build_array(scd._link_sql(link, 1, path));
  PERFORM set_config('search_path', scd._trusted_path(path, relowner), true) FROM pg_class WHERE oid = link.fact_oid;
  PERFORM scd._perform(r, 'infer', jsonb_build_object('link', 1, 'fact', scd._facts_to_check(link.fact_oid, links, incremental => true)), path)
  FROM scd._registry r WHERE dimension = link.dimension;
  PERFORM scd._beside_facts(links -> 0, 'leave');
END $$;
COMMENT ON FUNCTION scd._infer_members IS 'Internal: gives an inferred member to each key that only the facts of a link know.';
