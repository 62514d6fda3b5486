CREATE OR REPLACE FUNCTION scd.define(
  dimension text, source text, key text[], type int DEFAULT 2,
  track text[] DEFAULT NULL, overwrite text[] DEFAULT NULL, update_latest text[] DEFAULT NULL,
  ignore text[] DEFAULT NULL, fixed text[] DEFAULT NULL,
  effective_at text DEFAULT NULL, loaded_at text DEFAULT NULL, deleted text DEFAULT NULL,
  on_missing text DEFAULT 'keep', max_delete_percent numeric DEFAULT 10,
  on_bad_row text DEFAULT 'error', pick_ties boolean DEFAULT false,
  layout text DEFAULT 'default', columns jsonb DEFAULT NULL,
  min_valid_from text DEFAULT NULL, max_valid_to text DEFAULT NULL, end_gap interval DEFAULT NULL,
  time_type text DEFAULT NULL, time_zone text DEFAULT NULL,
  sequence text[] DEFAULT NULL, deleted_when text[] DEFAULT NULL, unchanged jsonb DEFAULT NULL,
  incremental_by text DEFAULT NULL, missing_within text[] DEFAULT NULL, retain interval DEFAULT NULL,
  undo_for interval DEFAULT '30 days', max_change_percent numeric DEFAULT NULL, max_future interval DEFAULT '10 years',
  unknown_member jsonb DEFAULT NULL, distribute_by text DEFAULT NULL,
  feed text DEFAULT NULL, exclude text[] DEFAULT NULL, effective_until text DEFAULT NULL, effective_through text DEFAULT NULL,
  renamed_from text DEFAULT NULL, renamed_columns jsonb DEFAULT NULL, views boolean DEFAULT false,
  on_same_time text DEFAULT NULL, captured_at text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM scd._declare(dimension, source, options::pg_catalog.record, pg_catalog.current_schemas(true))
  FROM (SELECT key, coalesce(type, 2) AS type, track, overwrite, update_latest, ignore, fixed,
               coalesce(effective_at, captured_at) AS effective_at, captured_at, loaded_at, deleted,
               coalesce(on_missing, 'keep') AS on_missing, coalesce(max_delete_percent, 10) AS max_delete_percent,
               coalesce(on_bad_row, 'error') AS on_bad_row, coalesce(pick_ties, false) AS pick_ties,
               coalesce(layout, 'default') AS layout, columns, min_valid_from, max_valid_to, end_gap, time_type,
               time_zone, sequence, deleted_when, unchanged, incremental_by, missing_within, retain,
               coalesce(undo_for, '30 days') AS undo_for, max_change_percent,
               coalesce(max_future, '10 years') AS max_future, unknown_member, distribute_by,
               feed, exclude, effective_until, effective_through, renamed_from, renamed_columns, views IS TRUE AS views, lower(on_same_time) AS on_same_time,
               pg_catalog.current_setting('TimeZone') AS callers_zone) options;
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.define IS
  'Declares a dimension, or changes its declaration. Creates its table, or adopts the one that exists.';
