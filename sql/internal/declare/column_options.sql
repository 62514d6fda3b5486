CREATE OR REPLACE FUNCTION scd._column_options() RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
  SELECT '{key, track, overwrite, update_latest, ignore, fixed, missing_within, distribute_by, effective_at, captured_at, loaded_at,
           sequence, effective_until, effective_through, deleted, incremental_by}'::pg_catalog.text[]
$$;

COMMENT ON FUNCTION scd._column_options IS 'Internal: the options that name columns of the source.';
