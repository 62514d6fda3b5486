-- The check compared a name with quote_ident's, which varies with settings and the server's version.
ALTER TABLE scd._registry
  DROP CONSTRAINT _registry_check,
  ADD UNIQUE (schema_name, table_name),
  ADD sequence text[],
  ADD deleted_when text[],
  ADD unchanged jsonb,
  ADD incremental_by text,
  ADD missing_within text[],
  ADD retain interval,
  ADD undo_for interval NOT NULL DEFAULT '30 days',
  ADD max_change_percent numeric,
  ADD max_future interval,
  ADD unknown_member jsonb,
  ADD distribute_by text;
