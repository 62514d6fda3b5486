-- A procedure that commits can have no SET clause, so every name here carries its schema.
CREATE OR REPLACE PROCEDURE scd._run_steps(steps scd._step[], tells boolean)
LANGUAGE plpgsql AS $$
DECLARE
  step scd._step;
  attempt pg_catalog.int4;
  action pg_catalog.text;
BEGIN
  COMMIT;
  -- Every inferred member is there before any fact is keyed, since it may cover another table's facts too.
  FOREACH action IN ARRAY ARRAY['merge', 'infer', 'key'] LOOP
    FOREACH step IN ARRAY steps LOOP
      CONTINUE WHEN NOT scd._begin_step(step, action, tells);
      attempt := CASE WHEN action OPERATOR(pg_catalog.=) 'merge' THEN scd._begin_attempt(step.name, '{public}') END;
      COMMIT;
      PERFORM scd._end_attempt(attempt);
      PERFORM scd._try_step(step, action, pg_catalog.current_schemas(true));
      COMMIT;
    END LOOP;
  END LOOP;
  COMMIT;
END $$;
COMMENT ON PROCEDURE scd._run_steps IS 'Internal: runs each step of a refresh in its own transaction. With tells, a notice announces it.';
