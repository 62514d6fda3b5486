-- scd.run does not say which runs were undos, and scd._change is only for those who may merge.
CREATE OR REPLACE VIEW scd._journaled WITH (security_barrier) AS
SELECT dimension, run_id, operation, written_at, undone_by FROM scd._all_changes
WHERE dimension IN (SELECT dimension FROM scd._access WHERE may_read)
   OR pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'scd'), 'USAGE');
COMMENT ON VIEW scd._journaled IS 'Internal: what kind each write in a journal was, for those who may read its runs.';
GRANT SELECT ON scd._journaled TO PUBLIC;
