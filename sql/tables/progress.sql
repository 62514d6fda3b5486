-- Updating its row is what locks a dimension: a second merge waits, or under REPEATABLE READ
-- fails with 40001, and neither readers nor autovacuum are held up.
CREATE TABLE scd._progress (
  dimension text PRIMARY KEY REFERENCES scd._registry ON DELETE CASCADE,
  last_run_time timestamptz,
  horizon timestamptz,
  filled boolean NOT NULL DEFAULT false
);
COMMENT ON TABLE scd._progress IS 'Internal: how far each dimension has come, and how far back it can be backfilled.';

ALTER TABLE scd._progress ENABLE ROW LEVEL SECURITY;
CREATE POLICY mergers ON scd._progress
  USING (EXISTS (SELECT FROM scd._access a WHERE a.dimension = _progress.dimension AND (a.may_merge OR a.owns)));
GRANT SELECT, INSERT, UPDATE ON scd._progress TO PUBLIC;
