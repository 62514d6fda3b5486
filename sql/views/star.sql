-- A fact table is found by its name, and else by what it was before a rename.
CREATE OR REPLACE VIEW scd._linked AS
SELECT fact_schema, fact_name, surrogate, t.oid::regclass AS fact, t.relowner AS owner,
       scd._display(coalesce(s.nspname, fact_schema), coalesce(t.relname, fact_name)) AS label,
       pg_has_role(coalesce(t.relowner, to_regrole(quote_ident(linked_by)), (SELECT nspowner FROM pg_namespace WHERE nspname = 'scd')), 'USAGE') AS owns
FROM scd._all_links l
LEFT JOIN pg_class t ON t.oid = coalesce(scd._relation(fact_schema, fact_name), CASE WHEN home_oid = l.tableoid THEN fact_oid END)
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

CREATE OR REPLACE FUNCTION scd._guard_links() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF pg_has_role(coalesce(scd._owner(NEW.fact_schema, NEW.fact_name), (SELECT relowner FROM pg_class WHERE oid = TG_RELID)), 'USAGE')
     OR pg_has_role((SELECT relowner FROM pg_class WHERE oid = TG_RELID), 'USAGE') THEN
    IF NEW.fact_oid = OLD.fact_oid OR NEW.fact_oid = scd._relation(NEW.fact_schema, NEW.fact_name)
       OR pg_has_role((SELECT relowner FROM pg_class WHERE oid = TG_RELID), 'USAGE') THEN
      RETURN NEW;
    END IF;
  END IF;
  RAISE insufficient_privilege USING MESSAGE = format('must be owner of fact table %s', scd._display(NEW.fact_schema, NEW.fact_name));
END $$;
COMMENT ON FUNCTION scd._guard_links IS 'Internal: lets only a fact table''s owner link it.';
CREATE OR REPLACE TRIGGER guard BEFORE INSERT OR UPDATE OF fact_schema, fact_name, fact_oid ON scd._all_links
FOR EACH ROW EXECUTE FUNCTION scd._guard_links();

CREATE OR REPLACE VIEW scd.fact AS
SELECT t.label AS fact, dimension, l.key, occurred_at, surrogate, infer, append_only, coalesce(pg_get_userbyid(t.owner), linked_by) AS owner
FROM scd._all_links l JOIN scd._linked t USING (fact_schema, fact_name, surrogate) JOIN scd._registry USING (dimension)
WHERE declared;
COMMENT ON VIEW scd.fact IS 'The links from fact tables to declared dimensions, as given to scd.link.';
GRANT SELECT ON scd.fact TO PUBLIC;

CREATE OR REPLACE VIEW scd._step WITH (security_barrier, check_option = local) AS
SELECT * FROM scd._all_steps WHERE run_by = current_user;
COMMENT ON VIEW scd._step IS 'Internal: the steps of the role''s own refreshes.';
GRANT SELECT, INSERT, UPDATE, DELETE ON scd._step TO PUBLIC;

-- A refresh holds its role's lock until it ends, so a step that waits without it will wait for ever.
CREATE OR REPLACE VIEW scd.refresh_step WITH (security_barrier) AS
SELECT refresh_at, step, kind, name,
       CASE WHEN status = 'waiting' AND NOT EXISTS (
              SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND classid = hashtext('pgscd refresh')::oid AND objid = hashtext(run_by)::oid
                                     AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
            THEN 'unfinished' ELSE status END AS status,
       written, error_code, error, elapsed, run_by
FROM scd._all_steps
WHERE pg_has_role(to_regrole(quote_ident(run_by)), 'USAGE') OR pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'scd'), 'USAGE')
   OR name IN (SELECT dimension FROM scd._access WHERE may_read UNION SELECT label FROM scd._linked WHERE has_table_privilege(fact, 'SELECT'));
COMMENT ON VIEW scd.refresh_step IS 'One row for each dimension and fact table of each refresh in the last 30 days.';
GRANT SELECT ON scd.refresh_step TO PUBLIC;
