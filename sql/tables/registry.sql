-- Holds names and values only. Nothing here is ever run as SQL, so writing it gains no rights.
CREATE TABLE scd._registry (
  dimension text PRIMARY KEY,
  schema_name name NOT NULL,
  table_name name NOT NULL,
  declared boolean NOT NULL,
  declared_by name NOT NULL,

  source_schema name NOT NULL,
  source_name name NOT NULL,
  key text[] NOT NULL,
  type int NOT NULL CHECK (type IN (1, 2)),
  track text[],
  overwrite text[],
  update_latest text[],
  ignore text[],
  fixed text[],
  effective_at text,
  loaded_at text,
  deleted text,
  on_missing text NOT NULL CHECK (on_missing IN ('keep', 'close')),
  max_delete_percent numeric NOT NULL CHECK (max_delete_percent BETWEEN 0 AND 100),
  on_bad_row text NOT NULL CHECK (on_bad_row IN ('error', 'reject')),
  pick_ties boolean NOT NULL,
  layout text NOT NULL,
  columns jsonb,
  min_valid_from text,
  max_valid_to text,
  end_gap interval,
  time_type text,
  time_zone text NOT NULL,

  -- What the options came to for this table, and the column shapes that it holds for.
  settled jsonb NOT NULL,
  source_columns text[],
  table_columns text[] NOT NULL,
  shape text,

  CHECK (dimension = scd._display(schema_name, table_name))
);
COMMENT ON TABLE scd._registry IS 'Internal: declarations, also forgotten ones that can be resumed.';

ALTER TABLE scd._registry ENABLE ROW LEVEL SECURITY;
CREATE POLICY anyone_reads ON scd._registry FOR SELECT USING (true);
CREATE POLICY owner_writes ON scd._registry
  USING (scd._owns(schema_name, table_name, declared_by))
  WITH CHECK (scd._owns(schema_name, table_name, NULL) AND declared_by = current_user
              OR NOT declared AND scd._owns(schema_name, table_name, declared_by));
GRANT SELECT, INSERT, UPDATE, DELETE ON scd._registry TO PUBLIC;
