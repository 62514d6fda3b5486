-- scd._change and scd._progress are only for those who may merge.
CREATE OR REPLACE VIEW scd._journaled WITH (security_barrier) AS
SELECT dimension, run_id, operation, written_at, undone_by, run_time, first_load FROM scd._all_changes
WHERE dimension IN (SELECT dimension FROM scd._access WHERE may_read)
   OR pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'scd'), 'USAGE');
COMMENT ON VIEW scd._journaled IS 'Internal: what kind each write in a journal was, for those who may read its runs.';

CREATE OR REPLACE VIEW scd._journal_start WITH (security_barrier) AS
SELECT dimension, known_from FROM scd._all_progress WHERE dimension IN (SELECT dimension FROM scd._access WHERE may_read);
COMMENT ON VIEW scd._journal_start IS 'Internal: from when on each journal is whole.';
GRANT SELECT ON scd._journaled, scd._journal_start TO PUBLIC;
