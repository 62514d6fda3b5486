-- pgscd gives a merging role four rights on each side table, an auditor one, and a reader some columns of the ledger. In schema scd it
-- gives rights only to PUBLIC, on views, and advises that the database's owner may read the tables for its dumps.
CREATE OR REPLACE FUNCTION scd._excess_rights() RETURNS TABLE (role text, relation regclass, rights text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH granted AS (
    SELECT c.oid, relnamespace, relname, relkind, grantee, array_agg(DISTINCT privilege_type) AS rights
    FROM pg_class c, aclexplode(relacl) WHERE grantee <> relowner AND (relname ^@ '_scd' OR relnamespace = 'scd'::regnamespace) GROUP BY c.oid, 2, 3, 4, 5)
  SELECT coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), g.oid::regclass,
         CASE WHEN grantee = 0 AND beside IS NULL AND NOT relname ^@ '_all_' THEN 'TRIGGER, TRUNCATE' ELSE 'ALL' END
  FROM granted g
  LEFT JOIN (SELECT scd._relation(schema_name, table_name) AS dimension, scd._relation(schema_name, scd._beside(prefix, table_name)) AS beside
             FROM scd._registry, unnest('{_scd_,_scdlog_,_scdrun_}'::text[]) prefix) r ON beside = g.oid
  WHERE CASE WHEN beside IS NOT NULL
               THEN (grantee = 0 OR rights <> '{DELETE,INSERT,SELECT,UPDATE}' OR has_table_privilege(grantee, dimension, 'INSERT') IS NOT TRUE)
                    AND NOT (rights = '{SELECT}' AND grantee IN (SELECT scd._auditors(g.oid)))
             WHEN relnamespace <> 'scd'::regnamespace OR relkind = 'S' THEN false
             WHEN relname ^@ '_all_' THEN rights <> '{SELECT}' OR grantee <> (SELECT datdba FROM pg_database WHERE datname = current_database())
             ELSE rights && '{TRIGGER,TRUNCATE}' OR grantee <> 0 AND rights <> '{SELECT}' END
$$;
COMMENT ON FUNCTION scd._excess_rights IS 'Internal: the roles that have more rights on a table of ours than pgscd gives.';
