-- A procedure that commits can have no SET clause, so every name here carries its schema.
CREATE OR REPLACE PROCEDURE scd._refresh(names text[], started timestamptz, tells boolean)
LANGUAGE plpgsql AS $$
DECLARE
  path pg_catalog.name[] := pg_catalog.current_schemas(true);
  step scd._step;
  steps scd._step[];
  attempt pg_catalog.int4;
  action pg_catalog.text;
BEGIN
  -- Inside a transaction block this fails, and should do so before any work.
  COMMIT;
  steps := scd._begin_refresh(names, started, path);
  COMMIT;
  -- Every inferred member is there before any fact is keyed, since it may cover another table's facts too.
  FOREACH action IN ARRAY ARRAY['merge', 'infer', 'key'] LOOP
    FOREACH step IN ARRAY steps LOOP
      CONTINUE WHEN NOT scd._begin_step(step, action, tells);
      attempt := CASE WHEN action OPERATOR(pg_catalog.=) 'merge' THEN scd._begin_attempt(step.name, '{public}') END;
      COMMIT;
      PERFORM scd._end_attempt(attempt);
      PERFORM scd._try_step(step, action, path);
      COMMIT;
    END LOOP;
  END LOOP;
  COMMIT;
  PERFORM scd._end_refresh(started);
END $$;
COMMENT ON PROCEDURE scd._refresh IS 'Internal: scd.refresh. With tells, a notice announces each step.';
