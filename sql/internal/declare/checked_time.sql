CREATE OR REPLACE FUNCTION scd._checked_time(option text, given text, type regtype) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET DateStyle = 'ISO, YMD' AS $$
DECLARE
  result text;
BEGIN
  -- A word such as "today" would mean another time at each declaration.
  IF given !~* '\d|infinity' THEN
    RAISE invalid_datetime_format;
  END IF;
  -- A type with no zone would drop an offset.
  EXECUTE format('SELECT %L::%s::text',
                 CASE WHEN given::timestamptz = given::timestamp THEN given ELSE given::timestamptz::text END, type)
  INTO result;
  RETURN result;
EXCEPTION WHEN data_exception THEN
  PERFORM scd._raise('22023', format('%s %L is not a time', option, given), NULL,
                     'Write it as 1900-01-01 or 9999-12-31 23:59:59.');
END $$;

COMMENT ON FUNCTION scd._checked_time IS 'Internal: a time option in ISO style, or a refusal.';
