-- Java decides on each query and this runs it, so that no Java is on the stack while the server
-- works or waits: PL/Java crashes the whole server if a backend is terminated at such a time.
CREATE OR REPLACE FUNCTION scd._converse(depth int, question text[]) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  cells text[];
  row_count int;
BEGIN
  PERFORM set_config('scd.depth', (depth + 1)::text, true);
  WHILE question[1] IS NOT NULL LOOP
    EXECUTE 'WITH r AS MATERIALIZED (' || question[1] || ')
             SELECT ARRAY(SELECT cell.value FROM r, json_each_text(to_json(r.*)) cell), (SELECT count(*) FROM r)'
    INTO cells, row_count USING question[2], question[3], question[4], question[5];
    question := scd._java_resume(depth, cells, row_count);
  END LOOP;
  PERFORM set_config('scd.depth', depth::text, true);
  RETURN question[2];
END $$;

COMMENT ON FUNCTION scd._converse IS 'Internal: answers the engine''s queries until it has a result.';
