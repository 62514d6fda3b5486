-- A procedure that commits can have no SET clause, so every name here carries its schema. No lock outlasts a transaction.
-- The outcome says whether it committed, and has each error. It is NULL if the refresh was refused.
CREATE OR REPLACE PROCEDURE scd._run_refresh(names text[], started timestamptz, tells boolean, INOUT outcome jsonb)
LANGUAGE plpgsql AS $$
DECLARE
  path pg_catalog.name[] := pg_catalog.current_schemas(true);
  commits pg_catalog.bool;
  tasks pg_catalog.jsonb[];
  task pg_catalog.jsonb;
  attempt pg_catalog.int4;
BEGIN
  CALL scd._can_commit(commits);
  tasks := scd._begin_refresh(names, started, path);
  outcome := CASE WHEN tasks IS NOT NULL THEN pg_catalog.jsonb_build_object('commits', commits) END;
  FOREACH task IN ARRAY coalesce(tasks, '{}') LOOP
    CONTINUE WHEN NOT scd._begin_task(task, tells);
    attempt := CASE WHEN task OPERATOR(pg_catalog.@>) '{"pass": 1}' THEN scd._begin_attempt(task OPERATOR(pg_catalog.->>) 'name', '{public}') END;
    CALL scd._commit(commits);
    PERFORM scd._end_attempt(attempt);
    outcome := outcome OPERATOR(pg_catalog.||) scd._try_task(task, commits, path);
    CALL scd._commit(commits);
  END LOOP;
  CALL scd._commit(commits);
END $$;
COMMENT ON PROCEDURE scd._run_refresh IS 'Internal: runs each task of a refresh, where it can in its own transaction. With tells, a notice announces it.';
