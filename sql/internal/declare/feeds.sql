-- What each loader's columns mean. An option takes the first of its choices whose columns the source has. A choice
-- of several columns has spaces between them, and "landed" stands for the column that numbers the rows as they land.
CREATE OR REPLACE FUNCTION scd._feeds(
  OUT feed text, OUT prefix text, OUT option text, OUT choices text[], OUT implies jsonb, OUT setting text)
RETURNS SETOF record
LANGUAGE sql IMMUTABLE AS $$
  VALUES
    ('debezium', '__', 'captured_at', '{__source_ts_us, __source_ts_ms, __source_ts_ns}'::text[],
     '{"on_missing": "keep", "unchanged": {"*": "__debezium_unavailable_value"}}'::jsonb, 'Add source.ts_ms to add.fields of ExtractNewRecordState.'),
    ('debezium', '__', 'deleted', '{__op}', '{"deleted_when": ["d"]}',
     'Add op to add.fields of ExtractNewRecordState, and set delete.tombstone.handling.mode=rewrite.'),
    -- Not __lsn: a snapshot's rows have one that is too high, or none.
    ('debezium', '__', 'sequence', '{landed, __ts_ns, __ts_us}', '{}',
     'Add ts_ns to add.fields of ExtractNewRecordState, or give the table a column "landed bigint GENERATED ALWAYS AS IDENTITY".'),
    ('debezium', '__', 'loaded_at', '{__ts_ns, __ts_us, __ts_ms}', '{}', NULL),
    ('debezium', '__', 'incremental_by', '{landed}', '{}', NULL),
    ('airbyte', '_ab_cdc_', 'captured_at', '{_ab_cdc_updated_at}', '{"unchanged": {"*": "__debezium_unavailable_value"}}', NULL),
    ('airbyte', '_ab_cdc_', 'deleted', '{_ab_cdc_deleted_at}', '{}', NULL),
    ('airbyte', '_airbyte_', 'captured_at', '{_airbyte_extracted_at}', '{}',
     'Name a final table of Destinations V2. With the source''s update method set to CDC, it also has deletions.'),
    ('airbyte', '_airbyte_', 'sequence', '{_airbyte_extracted_at _ab_cdc_cursor, _airbyte_extracted_at _ab_cdc_lsn,
                                           _airbyte_extracted_at _ab_cdc_log_file _ab_cdc_log_pos, _airbyte_extracted_at,
                                           _ab_cdc_cursor, _ab_cdc_lsn, _ab_cdc_log_file _ab_cdc_log_pos}', '{}', 'Name a final table of Destinations V2.'),
    ('airbyte', '_airbyte_', 'loaded_at', '{_airbyte_extracted_at}', '{}', NULL),
    ('airbyte', '_airbyte_', NULL, '{_airbyte_meta}', '{"unchanged": {"?": "_airbyte_meta"}}', NULL),
    ('fivetran', '_fivetran_', 'captured_at', '{_fivetran_synced}', '{}', 'Name a table that Fivetran syncs, in soft delete mode.'),
    ('fivetran', '_fivetran_', 'deleted', '{_fivetran_deleted}', '{}', NULL),
    ('meltano', '_sdc_', 'captured_at', '{_sdc_extracted_at, _sdc_batched_at}', '{}', 'Set the loader''s add_record_metadata to true.'),
    ('meltano', '_sdc_', 'deleted', '{_sdc_deleted_at}', '{}', 'Set the loader''s add_record_metadata to true.'),
    ('meltano', '_sdc_', 'sequence', '{_sdc_batched_at _sdc_extracted_at, _sdc_extracted_at, _sdc_batched_at}', '{}', NULL),
    ('meltano', '_sdc_', 'loaded_at', '{_sdc_table_version}', '{}', NULL),
    ('dlt', '_dlt_', 'captured_at', '{_dlt_load_id}', '{}', 'For Arrow and pandas data, set normalize.parquet_normalizer.add_dlt_load_id to true.'),
    ('dlt', '_dlt_', 'sequence', '{_dlt_load_id}', '{}', NULL)
$$;

COMMENT ON FUNCTION scd._feeds IS 'Internal: the options that each feed implies. One with a setting is required.';
