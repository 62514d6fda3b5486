CREATE OR REPLACE VIEW scd._attempt WITH (security_barrier, check_option = local) AS
SELECT * FROM scd._all_attempts WHERE dimension IN (SELECT dimension FROM scd._access WHERE may_merge);
COMMENT ON VIEW scd._attempt IS 'Internal: merges that have begun, and have neither succeeded nor logged a failure.';
GRANT SELECT, INSERT, DELETE ON scd._attempt TO PUBLIC;

-- A merge that is still running holds its attempt's lock, or is just about to take it.
CREATE OR REPLACE VIEW scd._unfinished WITH (security_barrier) AS
SELECT dimension, attempt, started_at FROM scd._all_attempts a
WHERE (dimension IN (SELECT dimension FROM scd._access WHERE may_read)
       OR pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'scd'), 'USAGE'))
  AND NOT EXISTS (SELECT FROM pg_locks
                  WHERE locktype = 'advisory' AND classid = hashtext('pgscd attempt')::oid AND objid = attempt::oid)
  AND NOT (started_at > clock_timestamp() - interval '2 seconds' AND pid IN (SELECT pid FROM pg_stat_activity));
COMMENT ON VIEW scd._unfinished IS 'Internal: merges whose session ended before they could log a failure.';
GRANT SELECT ON scd._unfinished TO PUBLIC;
