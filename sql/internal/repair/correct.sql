CREATE OR REPLACE FUNCTION scd._correct(r scd._registry, given_key jsonb, given_at anyelement, given_values jsonb, path name[])
RETURNS scd.merge_result
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO' AS $$
DECLARE
  key jsonb := scd._given_key(r, given_key);
  right_values jsonb;
  refused text;
  at timestamptz;
BEGIN
  -- A time with no zone is the dimension's. In the caller's zone, a version's own start could mean the one before.
  PERFORM set_config('TimeZone', r.time_zone, true);
  at := given_at::text;
  IF jsonb_typeof(given_values) IS DISTINCT FROM 'object' OR given_values = '{}' THEN
    PERFORM scd._raise('22023', 'values is not a JSON object with a column in it', NULL, 'Map columns to their right values, as in {"city": "Lyon"}.');
  ELSIF at IS NULL AND r.type = 2 THEN
    PERFORM scd._raise('22023', 'at is NULL', NULL, 'Give a time within the period of the version.');
  END IF;
  right_values := (SELECT jsonb_object_agg(scd._carried_column(r, e.key), value) FROM jsonb_each(given_values) e);
  refused := (
    SELECT min(name) FROM jsonb_object_keys(right_values) name
    WHERE NOT EXISTS (SELECT FROM jsonb_array_elements(r.settled -> 'carried') c
                      WHERE c ->> 'name' = name AND lower(c ->> 'role') <> 'key'
                        AND lower(c ->> 'source') <> ALL (lower(coalesce(r.missing_within, '{}')::text)::text[])));
  IF refused IS NOT NULL THEN
    PERFORM scd._raise('22023', format('column "%s" of dimension %s cannot be corrected', refused, r.dimension),
                       'It is in the key or in missing_within, or it is no longer read from the source.',
                       'For a wrong key, call scd.remove_key and load the right one. For a wrong scope, undo the run.');
  END IF;
  PERFORM scd._check_types(r, right_values);
  RETURN scd._perform(r, 'correct', jsonb_build_object(
    'undone', 0, 'started_at', clock_timestamp(), 'key', key::text, 'at', coalesce(at, now()), 'values', right_values::text,
    'columns', ARRAY(SELECT jsonb_object_keys(right_values))::text), path, NULL::scd.merge_result);
END $$;
COMMENT ON FUNCTION scd._correct IS 'Internal: checks what scd.correct was given, then runs it.';
