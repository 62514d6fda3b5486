CREATE OR REPLACE FUNCTION scd._add_link(request jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  given record;
  queue jsonb := nullif(current_setting('scd.declarations', true), '');
  r scd._registry;
  fact regclass;
  link scd._all_links;
BEGIN
  -- On the portable host its dimension may still be waiting for the installer.
  IF queue <> '[]' THEN
    PERFORM set_config('scd.declarations', (queue || jsonb_build_object('link', request))::text,
                       current_setting('scd.declarations_last', true) IS DISTINCT FROM 'session');
    RETURN;
  END IF;
  PERFORM scd._hold_release();
  SELECT * INTO given FROM jsonb_to_record(request)
    x (fact text, dimension text, key text[], occurred_at text, surrogate text, infer boolean, append_only boolean, changeset text, path name[]);
  r := scd._lookup(given.dimension, given.path);
  fact := scd._fact_table(given.fact, given.path);
  SELECT nspname, relname INTO link.fact_schema, link.fact_name FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace WHERE c.oid = fact;
  link.dimension := r.dimension;
  link.surrogate := (scd._fact_column(fact, given.surrogate)).name;
  link.key := ARRAY(SELECT (scd._fact_column(fact, part)).name FROM unnest(given.key) part);
  link.occurred_at := CASE WHEN given.occurred_at IS NOT NULL THEN (scd._fact_column(fact, given.occurred_at)).name END;
  link.infer := given.infer IS TRUE;
  link.append_only := given.append_only IS TRUE;
  PERFORM scd._check_link(link, fact), scd._follow_fact(fact);
  UPDATE scd._link l SET changeset = given.changeset
  WHERE (l.fact_schema, l.fact_name, l.surrogate, l.dimension, l.key, l.occurred_at, l.infer, l.append_only) IS NOT DISTINCT FROM
        (link.fact_schema, link.fact_name, link.surrogate, link.dimension, link.key, link.occurred_at, link.infer, link.append_only);
  IF NOT FOUND THEN
    DELETE FROM scd._link l WHERE (l.fact_schema, l.fact_name, l.surrogate) = (link.fact_schema, link.fact_name, link.surrogate);
    INSERT INTO scd._link (fact_schema, fact_name, surrogate, dimension, key, occurred_at, infer, append_only, linked_by, changeset, fact_oid, home_oid)
    VALUES (link.fact_schema, link.fact_name, link.surrogate, link.dimension, link.key, link.occurred_at, link.infer, link.append_only,
            current_user, given.changeset, fact, 'scd._all_links'::regclass);
  END IF;
END $$;
COMMENT ON FUNCTION scd._add_link IS 'Internal: scd.link.';
