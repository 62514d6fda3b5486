ALTER TABLE scd._all_progress
  -- Which table the name meant, and in which copy of this table its object id was taken.
  ADD table_oid oid,
  ADD table_owner name,
  ADD home_oid oid,
  -- The journal is whole from this time on, and runs from this number on can be undone.
  ADD known_from timestamptz NOT NULL DEFAULT now(),
  ADD undo_from bigint NOT NULL DEFAULT 0,
  -- Rows below the mark were all merged. The next mark takes over once the awaited transactions have ended.
  ADD mark text,
  ADD next_mark text,
  ADD awaited text[],
  ADD pruned_before timestamptz,
  ADD warned_of_size boolean NOT NULL DEFAULT false,
  ADD has_erased boolean NOT NULL DEFAULT false;

UPDATE scd._all_progress p
SET table_oid = scd._relation(schema_name, table_name), home_oid = 'scd._all_progress'::regclass,
    table_owner = coalesce(pg_get_userbyid(scd._owner(schema_name, table_name)), declared_by)
FROM scd._registry r
WHERE r.dimension = p.dimension;

ALTER TABLE scd._all_extracts
  ADD run_id bigint NOT NULL DEFAULT 0,
  ADD scope jsonb NOT NULL DEFAULT '[]',
  DROP CONSTRAINT _extract_pkey,
  ADD PRIMARY KEY (dimension, run_time, run_id, scope);

CREATE TABLE scd._all_changes (
  dimension text REFERENCES scd._registry ON DELETE CASCADE,
  run_id bigint,
  operation text NOT NULL CHECK (operation IN ('merge', 'undo', 'erase', 'infer', 'declare', 'prune')),
  run_time timestamptz NOT NULL,
  written_at timestamptz NOT NULL,
  first_load boolean NOT NULL,
  last_run_time_before timestamptz,
  undone_by bigint,
  PRIMARY KEY (dimension, run_id)
);
COMMENT ON TABLE scd._all_changes IS 'Internal: the writes that each dimension''s journal has, one row for each.';

CREATE VIEW scd._change AS SELECT * FROM scd._all_changes WHERE false;
GRANT SELECT, INSERT, UPDATE, DELETE ON scd._change TO PUBLIC;
CREATE VIEW scd._reject AS SELECT * FROM scd._all_rejects WHERE false;
GRANT INSERT ON scd._reject TO PUBLIC;
REVOKE INSERT ON scd.reject FROM PUBLIC;
GRANT UPDATE (error) ON scd.run TO PUBLIC;
GRANT UPDATE (source_row) ON scd.reject TO PUBLIC;

CREATE VIEW scd._stranger AS SELECT schema_name, table_name, declared_by AS table_owner FROM scd._registry WHERE false;
GRANT SELECT ON scd._stranger TO PUBLIC;

CREATE TYPE scd._row_change AS (key jsonb, old jsonb, new jsonb);
COMMENT ON TYPE scd._row_change IS 'Internal: a dimension row before and after a run.';
