-- It has no SET clause, since it passes on its caller's settings. The actions are those of scd._on_shards.
CREATE OR REPLACE FUNCTION scd._beside_facts(link jsonb, action text, statement text DEFAULT '', filled text DEFAULT NULL) RETURNS SETOF jsonb
LANGUAGE plpgsql AS $$
DECLARE
  tables text[];
BEGIN
  IF link ->> 'shards' IS NOT NULL THEN
    tables := array_remove(ARRAY[filled, 'pg_temp._scd_facts', 'pg_temp._scd_keys', 'pg_temp._scd_uncovered'], NULL) || ARRAY(SELECT jsonb_array_elements_text(link -> 'shards'));
    statement := replace(statement, '%', '%%');
    FOR place IN 1..cardinality(tables) LOOP
      statement := replace(statement, replace(tables[place], '%', '%%'), format('%%%s$s', place + 4));
    END LOOP;
    RETURN QUERY SELECT scd._on_shards(link ->> 'dimension', action, statement, tables);
  ELSIF action = 'fill' THEN
    PERFORM scd._fill(filled, statement);
  ELSIF action = 'run' THEN
    RETURN NEXT jsonb_build_object('rows', scd._execute(statement));
  ELSIF action = 'rows' THEN
    RETURN QUERY EXECUTE format('SELECT to_jsonb(answer.*) FROM (%s) answer', statement);
  ELSE
    PERFORM scd._execute('DROP TABLE ' || oid::regclass) FROM pg_class
    WHERE relnamespace = pg_my_temp_schema() AND relname >= '_scd_' AND relname < '_scd`' AND relname ~ '^_scd_(facts|keys|uncovered|changed_\d{1,4})$';
  END IF;
END $$;
COMMENT ON FUNCTION scd._beside_facts IS 'Internal: runs a statement about facts, here or on each shard of a distributed dimension.';
