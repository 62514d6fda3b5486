CREATE TABLE scd.reject (
  run_id bigint NOT NULL,
  dimension text NOT NULL REFERENCES scd._registry ON DELETE CASCADE,
  reason text NOT NULL,
  source_row jsonb NOT NULL
);
CREATE INDEX reject_by_run ON scd.reject (dimension, run_id);
COMMENT ON TABLE scd.reject IS 'Source rows set aside under on_bad_row => ''reject'', each with its reason.';

ALTER TABLE scd.reject ENABLE ROW LEVEL SECURITY;
CREATE POLICY mergers_read ON scd.reject FOR SELECT
  USING (dimension IN (SELECT dimension FROM scd._access WHERE may_merge));
CREATE POLICY mergers_log ON scd.reject FOR INSERT
  WITH CHECK (dimension IN (SELECT dimension FROM scd._access WHERE may_merge));
CREATE POLICY owner_prunes ON scd.reject FOR DELETE
  USING (dimension IN (SELECT dimension FROM scd._access WHERE owns));
GRANT SELECT, INSERT, DELETE ON scd.reject TO PUBLIC;
