CREATE OR REPLACE FUNCTION scd._add_link(request jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  queue jsonb := nullif(current_setting('scd.declarations', true), '');
  link scd._all_links;
BEGIN
  -- On the portable host its dimension may still be waiting for the installer.
  IF queue <> '[]' THEN
    PERFORM set_config('scd.declarations', (queue || jsonb_build_object('link', request))::text,
                       current_setting('scd.declarations_last', true) IS DISTINCT FROM 'session');
    RETURN;
  END IF;
  PERFORM scd._hold_release();
  link := scd._read_link(request);
  PERFORM scd._follow_fact(link.fact_oid);
  -- This takes the place of a link whose column has been renamed.
  PERFORM scd._drop_link(l.fact_schema, l.fact_name, l.surrogate)
  FROM scd._link l, LATERAL (SELECT ARRAY(SELECT name FROM scd._columns(link.fact_oid))) t (present)
  WHERE (l.fact_schema, l.fact_name, l.dimension) = (link.fact_schema, link.fact_name, link.dimension)
    AND l.surrogate <> ALL (present) AND (l.key = link.key OR NOT l.key <@ present);
  INSERT INTO scd._link AS l (fact_schema, fact_name, surrogate, dimension, key, occurred_at, infer, append_only, early_facts, linked_by, changeset)
  VALUES (link.fact_schema, link.fact_name, link.surrogate, link.dimension, link.key, link.occurred_at, link.infer, link.append_only,
          link.early_facts, current_user, link.changeset)
  ON CONFLICT (fact_schema, fact_name, surrogate) DO UPDATE
  SET (dimension, key, occurred_at, infer, append_only, early_facts, linked_by, dimension_owner, changeset) =
      (excluded.dimension, excluded.key, excluded.occurred_at, excluded.infer, excluded.append_only, excluded.early_facts,
       excluded.linked_by, excluded.dimension_owner, excluded.changeset);
  PERFORM scd._mark_fact(link.fact_oid);
END $$;
COMMENT ON FUNCTION scd._add_link IS 'Internal: scd.link. The guard of the table checks the link.';
