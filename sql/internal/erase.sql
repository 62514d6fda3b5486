CREATE OR REPLACE FUNCTION scd._erase(r scd._registry, given_key jsonb, given_columns text[], given_replacement jsonb,
                                      path name[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  key_columns text[] := ARRAY(SELECT c ->> 'name' FROM jsonb_array_elements(r.settled -> 'carried') c
                              WHERE lower(c ->> 'role') = 'key');
  key jsonb;
  columns text[] := ARRAY(SELECT scd._carried_column(r, name, true) FROM unnest(given_columns) name);
  replacement jsonb;
BEGIN
  IF jsonb_typeof(given_key) = 'object' THEN
    key := (SELECT jsonb_strip_nulls(jsonb_object_agg(scd._carried_column(r, e.key), value)) FROM jsonb_each(given_key) e);
  END IF;
  IF (key ?& key_columns AND key - key_columns = '{}') IS NOT TRUE THEN
    PERFORM scd._raise('22023', format('key is not a key of dimension %s', r.dimension), NULL,
                       format('Give a JSON object with a value for each of: %s.', array_to_string(key_columns, ', ')));
  ELSIF columns && key_columns OR given_columns = '{}' THEN
    PERFORM scd._raise('22023', 'columns is empty, or names a column of the key', 'Rows and their keys stay.',
                       'Name other columns, or pass NULL for all of them.');
  ELSIF jsonb_typeof(given_replacement) <> 'object' THEN
    PERFORM scd._raise('22023', 'replacement is not a JSON object', NULL, 'Map columns to values, as in {"name": "erased"}.');
  END IF;
  replacement := (SELECT coalesce(jsonb_object_agg(scd._carried_column(r, e.key), value), '{}') FROM jsonb_each(given_replacement) e);
  IF replacement ?| key_columns OR given_columns IS NOT NULL AND replacement - columns <> '{}' THEN
    PERFORM scd._raise('22023', 'replacement has a value for a column that is not erased', NULL,
                       'Leave it out, or add it to columns.');
  END IF;

  RETURN (SELECT result -> 'written'
          FROM scd._perform(r, 'erase', jsonb_build_object('key', key::text, 'columns', columns::text,
                                                           'replacement', replacement::text)
                                       || scd._uncarried_columns(r, columns, replacement), path) result);
END $$;

COMMENT ON FUNCTION scd._erase IS 'Internal: checks the names given to scd.erase, then runs it.';
