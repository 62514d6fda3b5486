CREATE OR REPLACE FUNCTION scd._erase(r scd._registry, given_key jsonb, given_columns text[], given_replacement jsonb,
                                      path name[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  key_columns text[] := scd._key_columns(r);
  key jsonb := scd._given_key(r, given_key);
  columns text[] := ARRAY(SELECT scd._carried_column(r, name, true) FROM unnest(given_columns) name);
  replacement jsonb;
BEGIN
  IF columns && key_columns OR given_columns = '{}' THEN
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
