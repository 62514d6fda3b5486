-- A volatile function keeps the CTE from being inlined, and so shows as a node of its own.
CREATE OR REPLACE FUNCTION scd._rereadable(source text) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE format('EXPLAIN (FORMAT JSON) WITH s AS (SELECT * FROM %s) SELECT * FROM s', source) INTO plan;
  RETURN jsonb_path_query_array(plan, 'strict $.**."Node Type"', silent => true)
         <@ '["Seq Scan", "Index Scan", "Index Only Scan", "Bitmap Heap Scan", "Bitmap Index Scan",
              "Append", "Gather", "Result"]';
END $$;

COMMENT ON FUNCTION scd._rereadable IS
  'Internal: whether a source is a plain scan, which one statement can cheaply read twice with the same result.';
