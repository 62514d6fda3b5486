-- Each role sees and writes the rows of the dimensions that it may merge.
CREATE OR REPLACE VIEW scd._progress WITH (security_barrier, check_option = local) AS
SELECT * FROM scd._all_progress t WHERE (SELECT may_merge FROM scd._access a WHERE a.dimension = t.dimension);
COMMENT ON VIEW scd._progress IS 'Internal: how far each dimension has come. Updating its row locks the dimension.';

CREATE OR REPLACE VIEW scd._extract WITH (security_barrier, check_option = local) AS
SELECT * FROM scd._all_extracts WHERE dimension IN (SELECT dimension FROM scd._access WHERE may_merge);
COMMENT ON VIEW scd._extract IS 'Internal: when each full extract was taken, and of which scopes.';

CREATE OR REPLACE VIEW scd._change WITH (security_barrier, check_option = local) AS
SELECT * FROM scd._all_changes WHERE dimension IN (SELECT dimension FROM scd._access WHERE may_merge);
COMMENT ON VIEW scd._change IS 'Internal: the writes that each dimension''s journal has, one row for each.';

CREATE OR REPLACE VIEW scd.reject WITH (security_barrier, check_option = local) AS
SELECT * FROM scd._all_rejects WHERE dimension IN (SELECT dimension FROM scd._access WHERE may_merge);
COMMENT ON VIEW scd.reject IS 'Source rows set aside under on_bad_row => ''reject'', each with its reason.';

CREATE OR REPLACE VIEW scd._reject WITH (check_option = local) AS
SELECT * FROM scd._all_rejects WHERE dimension IN (SELECT dimension FROM scd._access WHERE may_merge);
COMMENT ON VIEW scd._reject IS 'Internal: where a merge puts the rows that it sets aside.';

CREATE OR REPLACE VIEW scd.run WITH (security_barrier) AS
SELECT * FROM scd._all_runs
WHERE run_by = current_user OR dimension IN (SELECT dimension FROM scd._access WHERE may_read)
   OR pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'scd'), 'USAGE');
COMMENT ON VIEW scd.run IS 'One row a run. Failures are logged by scd.merge_all, scheduled jobs and the command line.';
