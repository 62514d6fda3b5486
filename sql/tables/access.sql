-- The right to merge is the right to write the ledger, so grants live in PostgreSQL alone.
CREATE VIEW scd._access AS
SELECT dimension,
       scd._owns(schema_name, table_name, declared_by) AS owns,
       coalesce(has_table_privilege(scd._relation(schema_name, scd._beside('_scd_', table_name)), 'INSERT'),
                scd._owns(schema_name, table_name, declared_by)) AS may_merge
FROM scd._registry;
COMMENT ON VIEW scd._access IS 'Internal: what the current role may do with each dimension.';
GRANT SELECT ON scd._access TO PUBLIC;
