-- With a surrogate column, this infers the members of that link. With none, it keys the table by all of its links.
CREATE OR REPLACE FUNCTION scd._key_linked(wanted text, inferring text, path name[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  target regclass := (SELECT min(fact::oid) FROM scd._linked WHERE label = wanted);
  links scd._all_links[];
BEGIN
  PERFORM scd._hold_release();
  IF target IS NULL THEN
    PERFORM scd._raise('42P01', format('fact table %s does not exist', wanted), NULL, 'Create it again, or forget its links with scd.unlink.');
  ELSIF wanted NOT IN (SELECT label FROM scd._linked WHERE owns) THEN
    PERFORM scd._raise('42501', format('must be owner of fact table %s', wanted), NULL, 'scd.fact names its owner.');
  ELSIF inferring IS NOT NULL THEN
    PERFORM scd._infer_members(link, path) FROM scd._links_of(target) link WHERE surrogate = inferring AND infer;
    RETURN NULL;
  END IF;
  EXECUTE format('LOCK TABLE %s IN ROW EXCLUSIVE MODE', target);
  PERFORM scd._follow_fact(target);
  links := ARRAY(SELECT link FROM scd._links_of(target) link);
  PERFORM scd._mark_fact(target);
  RETURN CASE WHEN links = '{}' THEN 0 ELSE scd._key_facts(links, path) END;
END $$;
COMMENT ON FUNCTION scd._key_linked IS 'Internal: what a refresh does for a fact table.';
