CREATE TABLE scd._extract (
  dimension text REFERENCES scd._registry ON DELETE CASCADE,
  run_time timestamptz,
  PRIMARY KEY (dimension, run_time)
);
COMMENT ON TABLE scd._extract IS 'Internal: when each full extract was taken. A backfill restates up to the next one.';

ALTER TABLE scd._extract ENABLE ROW LEVEL SECURITY;
CREATE POLICY mergers ON scd._extract
  USING (EXISTS (SELECT FROM scd._access a WHERE a.dimension = _extract.dimension AND a.may_merge));
GRANT SELECT, INSERT, DELETE ON scd._extract TO PUBLIC;
