-- A view only gains columns at its end. So the options of releases 1 and 2 are listed, and later ones follow by themselves.
DO $$
BEGIN
  EXECUTE format($view$
    CREATE OR REPLACE VIEW scd.dimension AS
    SELECT dimension,
           scd._display(source_schema, source_name) AS source,
           key, type, track, overwrite, update_latest, ignore, fixed, effective_at, loaded_at, deleted,
           on_missing, max_delete_percent, on_bad_row, pick_ties, layout, columns,
           min_valid_from, max_valid_to, end_gap, time_type, time_zone,
           coalesce(pg_get_userbyid(scd._owner(schema_name, table_name)), declared_by) AS owner,
           scd._display(schema_name, scd._beside('_scd_', table_name)) AS ledger,
           sequence, deleted_when, unchanged, incremental_by, missing_within, retain,
           undo_for, max_change_percent, max_future, unknown_member, distribute_by,
           scd._display(schema_name, scd._beside('_scdlog_', table_name)) AS journal%s
    FROM scd._registry
    WHERE declared$view$,
    (SELECT string_agg(format(', %I', later.attname), '' ORDER BY later.attnum)
     FROM pg_attribute last JOIN pg_attribute later ON later.attrelid = last.attrelid AND later.attnum > last.attnum
     WHERE last.attrelid = 'scd._registry'::regclass AND last.attname = 'distribute_by'));
END $$;
