-- What each loader's columns mean. An option takes the first of its choices whose columns the source has.
-- "landed" stands for an identity column, whatever its name.
CREATE OR REPLACE FUNCTION scd._feeds(
  OUT feed text, OUT prefix text, OUT option text, OUT choices text[], OUT implies jsonb, OUT setting text)
RETURNS SETOF record
LANGUAGE sql IMMUTABLE AS $$
  VALUES
    ('debezium', '__', 'effective_at', '{__source_ts_us, __source_ts_ms, __source_ts_ns}'::text[],
     '{"unchanged": {"*": "__debezium_unavailable_value"}}'::jsonb, 'Add source.ts_ms to add.fields of ExtractNewRecordState.'),
    ('debezium', '__', 'deleted', '{__op}', '{"deleted_when": ["d"]}',
     'Add op to add.fields of ExtractNewRecordState, and set delete.tombstone.handling.mode=rewrite.'),
    -- Not __lsn: a snapshot's rows have one that is too high, or none.
    ('debezium', '__', 'sequence', '{landed, __ts_ns, __ts_us}', '{}',
     'Add ts_ns to add.fields of ExtractNewRecordState, or give the table a column "landed bigint GENERATED ALWAYS AS IDENTITY".'),
    ('debezium', '__', 'incremental_by', '{landed}', '{}', NULL),
    ('airbyte', '_ab_cdc_', 'effective_at', '{_ab_cdc_updated_at}', '{}', 'Select _ab_cdc_updated_at among the stream''s fields.'),
    ('airbyte', '_ab_cdc_', 'deleted', '{_ab_cdc_deleted_at}', '{}', 'Select _ab_cdc_deleted_at among the stream''s fields.'),
    ('airbyte', '_ab_cdc_', 'sequence', '{_ab_cdc_cursor, _ab_cdc_lsn, _ab_cdc_log_file _ab_cdc_log_pos}',
     '{"unchanged": {"*": "__debezium_unavailable_value"}}', 'Select _ab_cdc_lsn or _ab_cdc_cursor among the stream''s fields.'),
    ('airbyte', '_airbyte_', 'effective_at', '{_airbyte_extracted_at}', '{}',
     'Name a final table of Destinations V2. With the source''s update method set to CDC, it also has deletions.'),
    ('airbyte', '_airbyte_', 'loaded_at', '{_airbyte_extracted_at}', '{}', NULL),
    ('fivetran', '_fivetran_', 'effective_at', '{_fivetran_synced}', '{}', 'Name a table that Fivetran syncs, in soft delete mode.'),
    ('fivetran', '_fivetran_', 'deleted', '{_fivetran_deleted}', '{}', 'Set the table''s sync mode to soft delete mode.'),
    ('fivetran', '_fivetran_', 'loaded_at', '{_fivetran_synced}', '{}', NULL),
    ('meltano', '_sdc_', 'effective_at', '{_sdc_extracted_at, _sdc_batched_at}', '{}', 'Set the loader''s add_record_metadata to true.'),
    ('meltano', '_sdc_', 'deleted', '{_sdc_deleted_at}', '{}', 'Set the loader''s add_record_metadata to true.'),
    ('meltano', '_sdc_', 'loaded_at', '{_sdc_extracted_at, _sdc_batched_at}', '{}', NULL)
$$;

COMMENT ON FUNCTION scd._feeds IS 'Internal: the options that each feed implies. One with a setting is required.';
