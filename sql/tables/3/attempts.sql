CREATE TABLE scd._all_attempts (
  dimension text,
  attempt int,
  pid int NOT NULL,
  started_at timestamptz NOT NULL,
  PRIMARY KEY (dimension, attempt)
);
COMMENT ON TABLE scd._all_attempts IS 'Internal: merges that have begun, and have neither succeeded nor logged a failure.';
