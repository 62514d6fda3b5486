-- A fact table is found by its name, and else by what it was before a rename.
CREATE OR REPLACE VIEW scd._linked AS
SELECT fact_schema, fact_name, surrogate, t.oid::regclass AS fact, t.relowner AS owner,
       scd._display(coalesce(s.nspname, fact_schema), coalesce(t.relname, fact_name)) AS label,
       pg_has_role(coalesce(t.relowner, to_regrole(quote_ident(linked_by)), (SELECT nspowner FROM pg_namespace WHERE nspname = 'scd')), 'USAGE') AS owns,
       (t.oid = fact_oid AND home_oid = l.tableoid) IS TRUE AS same_table,
       -- Whoever once had a table of that name must not link the next role's.
       (t.oid = fact_oid AND home_oid = l.tableoid OR pg_has_role(to_regrole(quote_ident(fact_owner)), t.relowner, 'USAGE')
        OR pg_has_role(to_regrole(quote_ident(linked_by)), t.relowner, 'USAGE')) IS NOT FALSE AS meant,
       former_names || scd._display(fact_schema, fact_name) AS known_as
FROM scd._all_links l
LEFT JOIN pg_class t ON t.oid = coalesce(
  scd._relation(fact_schema, fact_name),
  CASE WHEN home_oid = l.tableoid THEN fact_oid
       ELSE (SELECT min(stxrelid) FROM pg_statistic_ext JOIN pg_class marked ON marked.oid = stxrelid
             WHERE stxname = marker AND coalesce(marked.relowner = to_regrole(quote_ident(fact_owner)), true)) END)
LEFT JOIN pg_namespace s ON s.oid = t.relnamespace;
COMMENT ON VIEW scd._linked IS 'Internal: the table that each link is of now.';
GRANT SELECT ON scd._linked TO PUBLIC;

CREATE OR REPLACE VIEW scd._link WITH (security_barrier) AS
SELECT * FROM scd._all_links WHERE (fact_schema, fact_name, surrogate) IN (SELECT fact_schema, fact_name, surrogate FROM scd._linked WHERE owns);
COMMENT ON VIEW scd._link IS 'Internal: the links of the fact tables that the role owns.';
GRANT SELECT, INSERT, UPDATE, DELETE ON scd._link TO PUBLIC;

CREATE OR REPLACE VIEW scd._link_target WITH (security_barrier) AS
SELECT dimension FROM scd._all_links WHERE dimension IN (SELECT dimension FROM scd._access WHERE owns);
COMMENT ON VIEW scd._link_target IS 'Internal: lets the links to a dimension follow its rename, whoever made them.';
GRANT SELECT, UPDATE ON scd._link_target TO PUBLIC;

-- Links are checked here, so that a write to a view can do no more than scd.link.
CREATE OR REPLACE FUNCTION scd._guard_links() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  fact regclass := scd._relation(NEW.fact_schema, NEW.fact_name);
  owner oid := scd._owner(NEW.fact_schema, NEW.fact_name);
BEGIN
  IF NEW.dimension <> OLD.dimension AND to_jsonb(NEW) - 'dimension' = to_jsonb(OLD) - 'dimension'
     AND OLD.dimension IN (SELECT dimension FROM scd._access WHERE owns) AND NEW.dimension NOT IN (SELECT dimension FROM scd._registry) THEN
    -- The dimension is being renamed.
    RETURN NEW;
  ELSIF pg_has_role(owner, 'USAGE') IS NOT TRUE THEN
    PERFORM scd._raise('42501', format('must be owner of fact table %s', scd._display(NEW.fact_schema, NEW.fact_name)), NULL,
                       coalesce('Ask role ' || owner::regrole || '.', 'There is no such table.'));
  END IF;
  IF (NEW.surrogate, NEW.dimension, NEW.key, NEW.occurred_at, NEW.infer, NEW.append_only, NEW.early_facts, NEW.linked_by, NEW.dimension_owner)
     IS DISTINCT FROM (OLD.surrogate, OLD.dimension, OLD.key, OLD.occurred_at, OLD.infer, OLD.append_only, OLD.early_facts, OLD.linked_by, OLD.dimension_owner) THEN
    NEW.linked_by := current_user;
    NEW.dimension_owner := (SELECT d.owner FROM scd.dimension d WHERE dimension = NEW.dimension);
    NEW.seen_run := NULL;
    PERFORM scd._check_link(NEW, fact);
  END IF;
  NEW.fact_oid := fact;
  NEW.home_oid := TG_RELID;
  NEW.fact_owner := pg_get_userbyid(owner);
  NEW.seen_tables := CASE WHEN OLD.home_oid = TG_RELID THEN NEW.seen_tables ELSE '{}' END;
  NEW.former_names := CASE TG_OP WHEN 'INSERT' THEN '{}' ELSE
    array_remove(OLD.former_names || scd._display(OLD.fact_schema, OLD.fact_name), scd._display(NEW.fact_schema, NEW.fact_name)) END;
  RETURN NEW;
END $$;
COMMENT ON FUNCTION scd._guard_links IS 'Internal: refuses a link that scd.link would, and notes which tables it means.';
CREATE OR REPLACE TRIGGER guard
BEFORE INSERT OR UPDATE OF fact_schema, fact_name, surrogate, dimension, key, occurred_at, infer, append_only, early_facts, linked_by,
                           fact_oid, home_oid, fact_owner, dimension_owner, former_names ON scd._all_links
FOR EACH ROW EXECUTE FUNCTION scd._guard_links();

CREATE OR REPLACE VIEW scd.fact AS
SELECT t.label AS fact, dimension, l.key, occurred_at, surrogate, infer, append_only, coalesce(pg_get_userbyid(t.owner), linked_by) AS owner,
       scd._early_facts(early_facts, on_missing, usual_early_facts) AS early_facts
FROM scd._all_links l JOIN scd._linked t USING (fact_schema, fact_name, surrogate) JOIN scd._registry USING (dimension)
WHERE declared;
COMMENT ON VIEW scd.fact IS 'The links from fact tables to declared dimensions, as given to scd.link.';
GRANT SELECT ON scd.fact TO PUBLIC;
