ALTER TABLE scd._registry ADD views boolean NOT NULL DEFAULT false;

-- No foreign key: a link waits for a dimension that is purged and declared again.
CREATE TABLE scd._all_links (
  fact_schema name,
  fact_name name,
  surrogate text,
  dimension text NOT NULL,
  key text[] NOT NULL,
  occurred_at text,
  infer boolean NOT NULL,
  append_only boolean NOT NULL,
  linked_by name NOT NULL,
  changeset text,
  -- Which table the name meant, and in which copy of this table its object id was taken.
  fact_oid oid NOT NULL,
  home_oid oid NOT NULL,
  -- The dimension's last write that the facts have been keyed against.
  seen_run bigint,
  -- A digest of the key and time of each fact that has been warned of, where the fact itself cannot show it.
  warned bigint[] NOT NULL DEFAULT '{}',
  PRIMARY KEY (fact_schema, fact_name, surrogate)
);
COMMENT ON TABLE scd._all_links IS 'Internal: which columns of fact tables point at which dimensions.';

CREATE TABLE scd._all_steps (
  run_by name DEFAULT current_user,
  refresh_at timestamptz,
  step int,
  kind text NOT NULL CHECK (kind IN ('dimension', 'fact')),
  name text NOT NULL,
  needs text[] NOT NULL,
  status text NOT NULL DEFAULT 'waiting' CHECK (status IN ('waiting', 'succeeded', 'failed', 'skipped')),
  written bigint,
  error_code text,
  error text,
  elapsed interval,
  PRIMARY KEY (run_by, refresh_at, step)
);
CREATE INDEX step_by_name ON scd._all_steps (name, refresh_at);
COMMENT ON TABLE scd._all_steps IS 'Internal: the steps of recent refreshes.';
