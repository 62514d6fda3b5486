ALTER TABLE scd._registry ADD renamed_from text, ADD renamed_columns jsonb;

ALTER TABLE scd._all_progress
  -- As a pg_cron job spells them. A job that a rename could not reach still finds its dimension.
  ADD former_names text[] NOT NULL DEFAULT '{}',
  -- The changelog and the changeset that last declared it.
  ADD changelog text,
  ADD changeset text,
  DROP CONSTRAINT _progress_dimension_fkey,
  ADD FOREIGN KEY (dimension) REFERENCES scd._registry ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE scd._all_extracts
  DROP CONSTRAINT _extract_dimension_fkey,
  ADD FOREIGN KEY (dimension) REFERENCES scd._registry ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE scd._all_rejects
  DROP CONSTRAINT reject_dimension_fkey,
  ADD FOREIGN KEY (dimension) REFERENCES scd._registry ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE scd._all_changes
  DROP CONSTRAINT _all_changes_dimension_fkey,
  ADD FOREIGN KEY (dimension) REFERENCES scd._registry ON DELETE CASCADE ON UPDATE CASCADE,
  DROP CONSTRAINT _all_changes_operation_check,
  ADD CHECK (operation IN ('merge', 'undo', 'correct', 'remove', 'erase', 'infer', 'declare', 'prune'));

GRANT UPDATE (dimension) ON scd.run TO PUBLIC;
