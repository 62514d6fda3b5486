CREATE OR REPLACE VIEW scd._step WITH (security_barrier, check_option = local) AS
SELECT * FROM scd._all_steps WHERE run_by = current_user;
COMMENT ON VIEW scd._step IS 'Internal: the steps of the role''s own refreshes.';
GRANT SELECT, INSERT, UPDATE, DELETE ON scd._step TO PUBLIC;

-- Each transaction of a refresh holds its lock. Between two of them, its session is busy and has just logged a step.
CREATE OR REPLACE VIEW scd.refresh_step WITH (security_barrier) AS
SELECT refresh_at, step, kind, name,
       CASE WHEN status = 'waiting' AND NOT EXISTS (
              SELECT FROM pg_locks l
              WHERE l.pid = s.pid AND l.pid <> pg_backend_pid()
                AND (locktype = 'advisory' AND classid = hashtext('pgscd refreshing')::oid AND objid = hashtext(extract(epoch FROM refresh_at)::text)::oid
                     OR EXISTS (SELECT FROM scd._all_steps other
                                WHERE (other.run_by, other.refresh_at) = (s.run_by, s.refresh_at) AND alive_at > clock_timestamp() - interval '2 seconds')))
            THEN 'unfinished' ELSE status END AS status,
       written, error_code, error, elapsed, run_by
FROM scd._all_steps s, to_regrole(quote_ident(run_by)) runner
WHERE pg_has_role(runner, 'USAGE') OR pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'scd'), 'USAGE')
   -- Anyone can log a step under any name, so a reader sees only those of a role that may write the table.
   OR EXISTS (SELECT FROM (SELECT dimension, scd._relation(schema_name, table_name) FROM scd._access JOIN scd._registry USING (dimension) WHERE may_read
                           UNION SELECT label, fact FROM scd._linked WHERE has_table_privilege(fact, 'SELECT')) readable (label, relation)
              WHERE label = name AND has_table_privilege(runner, relation, 'UPDATE') IS NOT FALSE);
COMMENT ON VIEW scd.refresh_step IS 'One row for each dimension and fact table of each refresh in the last 30 days.';
GRANT SELECT ON scd.refresh_step TO PUBLIC;
