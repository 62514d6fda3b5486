-- A dimension is known by its name, so a table that another role made under that name must not
-- inherit its runs and rejects. A restore gives new object ids, and loads rows after their tables.
CREATE OR REPLACE VIEW scd._stranger AS
SELECT r.schema_name, r.table_name, p.table_owner
FROM scd._registry r
JOIN scd._all_progress p USING (dimension)
JOIN pg_class t ON t.oid = scd._relation(r.schema_name, r.table_name)
WHERE CASE WHEN p.home_oid = p.tableoid THEN t.oid IS DISTINCT FROM p.table_oid
           ELSE (SELECT age(a.xmin) < age(p.xmin) FROM pg_attribute a WHERE attrelid = t.oid AND attname = 'ctid') END
  AND NOT EXISTS (SELECT FROM pg_roles former
                  WHERE (former.rolname = p.table_owner OR former.oid = (SELECT relowner FROM pg_class WHERE oid = p.tableoid))
                    AND pg_has_role(t.relowner, former.oid, 'USAGE'));
COMMENT ON VIEW scd._stranger IS 'Internal: dimensions whose name now belongs to another role''s table.';

-- The rights to merge and to read are those on the ledger, so grants live in PostgreSQL alone.
CREATE OR REPLACE VIEW scd._access AS
SELECT dimension, owns,
       owns OR coalesce(has_table_privilege(ledger, 'INSERT'), false) AS may_merge,
       owns OR coalesce(has_any_column_privilege(ledger, 'SELECT'), false) AS may_read
FROM scd._registry r,
     scd._owns(schema_name, table_name, declared_by) owns,
     LATERAL (SELECT CASE WHEN owns OR EXISTS (SELECT FROM scd._stranger s
                                               WHERE (s.schema_name, s.table_name) = (r.schema_name, r.table_name)) THEN NULL
                          ELSE scd._relation(schema_name, scd._beside('_scd_', table_name)) END) l (ledger);
