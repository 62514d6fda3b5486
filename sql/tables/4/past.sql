ALTER TABLE scd._all_runs ADD operation text, ADD note text;
ALTER TABLE scd._all_runs ALTER operation SET DEFAULT 'merge', ALTER note SET DEFAULT nullif(current_setting('scd.note', true), '');
-- Once the journal has let go of it, a run that read no row may have been a merge or a repair.
UPDATE scd._all_runs r
SET operation = coalesce((SELECT operation FROM scd._all_changes c WHERE (c.dimension, c.run_id) = (r.dimension, r.run_id)),
                         CASE WHEN status = 'failed' OR rows_read > 0 THEN 'merge' END);

ALTER TABLE scd._all_changes DROP CONSTRAINT _all_changes_operation_check,
  ADD CHECK (operation IN ('merge', 'undo', 'correct', 'remove', 'rebuild', 'erase', 'infer', 'declare', 'prune'));

-- Earlier ledgers did not keep whole observations.
ALTER TABLE scd._all_progress ADD exact_from timestamptz;
UPDATE scd._all_progress SET exact_from = last_run_time;
