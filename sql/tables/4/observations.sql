ALTER TABLE scd._registry ADD on_same_time text CHECK (on_same_time IN ('error', 'correct', 'new_version'));
ALTER TABLE scd._all_runs ADD corrected bigint;

UPDATE scd._registry
SET settled = settled - '{timing,inherited}'::text[] || jsonb_build_object('timed_deletions', (settled ->> 'timing' LIKE '%deleted_at') IS TRUE);

CREATE INDEX ON scd._all_changes (dimension, run_id) WHERE first_load;
