CREATE SEQUENCE scd._run_id;

CREATE TABLE scd.run (
  run_id bigint PRIMARY KEY DEFAULT nextval('scd._run_id'),
  dimension text NOT NULL,
  status text NOT NULL CHECK (status IN ('succeeded', 'failed')),
  run_time timestamptz NOT NULL,
  rows_read bigint,
  inserted bigint,
  updated bigint,
  deleted bigint,
  rejected bigint,
  error_code text,
  error text,
  run_by name NOT NULL DEFAULT current_user,
  started_at timestamptz NOT NULL,
  elapsed interval NOT NULL
);
CREATE INDEX run_by_dimension ON scd.run (dimension, run_id);
COMMENT ON TABLE scd.run IS 'One row a run. Failures are logged by scd.merge_all, scheduled jobs and the command line.';

ALTER TABLE scd.run ENABLE ROW LEVEL SECURITY;
CREATE POLICY mergers_read ON scd.run FOR SELECT
  USING (run_by = current_user OR dimension IN (SELECT dimension FROM scd._access WHERE may_merge));
CREATE POLICY mergers_log ON scd.run FOR INSERT
  WITH CHECK (run_by = current_user AND run_id <= currval('scd._run_id')
              AND NOT EXISTS (SELECT FROM scd._access a WHERE a.dimension = run.dimension AND NOT a.may_merge));
CREATE POLICY owner_prunes ON scd.run FOR DELETE
  USING (dimension IN (SELECT dimension FROM scd._access WHERE owns));
GRANT SELECT, INSERT, DELETE ON scd.run TO PUBLIC;
GRANT USAGE ON SEQUENCE scd._run_id TO PUBLIC;
