CREATE OR REPLACE FUNCTION scd._engine_run(dimension text, operation text, arguments text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE x.dimension = _engine_run.dimension);
  plan text := format('%I.%I', r.schema_name, scd._beside('_scd_', r.table_name));
  result text;
  lost text;
BEGIN
  PERFORM scd._check_filings(r, dimension) WHERE operation IN ('merge', 'preview');
  IF arguments::jsonb @> '{"reshaped": true}' AND scd._new_columns(r) IS NULL THEN
    lost := (SELECT min(c ->> 'source') FROM jsonb_array_elements(r.settled -> 'carried') c
             WHERE c ->> 'source' NOT IN (SELECT name FROM scd._columns(scd._relation(r.source_schema, r.source_name))));
    PERFORM scd._raise('55000', format('the columns of dimension %s or of its source have changed', dimension),
                       'The source has lost column "' || lost || '".',
                       CASE WHEN lost IS NULL THEN 'Run "scd apply" as its owner.'
                            ELSE 'Declare it in renamed_columns if it was renamed, or in exclude if it is gone. Then run "scd apply" as its owner.' END);
  END IF;
  -- A function of that name made by anyone but the table's owner is never run.
  IF (SELECT proowner FROM pg_proc WHERE oid = to_regprocedure(plan || '(text, jsonb)'))
     = scd._owner(r.schema_name, r.table_name) THEN
    EXECUTE format('SELECT %s($1, $2)', plan) INTO result USING operation, arguments::jsonb;
  END IF;
  IF result IS NULL THEN
    PERFORM scd._raise('55000', format('dimension %s has no plan for this release of pgscd, or for its present columns', dimension), NULL,
                       'Run "scd apply" as its owner.');
  END IF;
  RETURN result;
END $$;

COMMENT ON FUNCTION scd._engine_run IS 'Internal: runs a plan, and returns the query that gives its result.';
