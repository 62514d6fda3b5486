-- A volatile function keeps the CTE from being inlined, and so shows as a node of its own.
CREATE OR REPLACE FUNCTION scd._reads_in_place(source text, only_if_plain boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE format('EXPLAIN (FORMAT JSON) WITH s AS (SELECT * FROM %s) SELECT * FROM s', source) INTO plan;
  plan := plan #> '{0,Plan}';
  -- A filter on a value newer than the statistics is taken to pass one row, which makes joins quadratic.
  IF (plan ->> 'Plan Rows')::numeric < 2000 AND (plan ->> 'Node Type' <> 'Seq Scan' OR plan ? 'Filter') THEN
    RETURN false;
  END IF;
  RETURN NOT only_if_plain
         OR jsonb_path_query_array(plan, 'strict $.**."Node Type"', silent => true)
            <@ '["Seq Scan", "Index Scan", "Index Only Scan", "Bitmap Heap Scan", "Bitmap Index Scan",
                 "Append", "Gather", "Result"]';
END $$;

COMMENT ON FUNCTION scd._reads_in_place IS
  'Internal: whether a source needs no copy. A plain scan can be read twice, cheaply and with the same result.';
