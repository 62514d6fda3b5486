CREATE OR REPLACE FUNCTION scd._respelled(value text, type text) RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  spelled text;
  whole boolean;
BEGIN
  EXECUTE format('SELECT $1::%1$s::text, $1::%1$s::text::%2$s = $1::%2$s', type,
                 CASE WHEN type ~ '^(date|timestamp)' THEN 'timestamptz' WHEN type ~ '^(numeric|real|double)' THEN 'numeric'
                      WHEN type ~ '^(smallint|integer|bigint|boolean|uuid|jsonb)$' THEN type ELSE 'text' END)
  INTO spelled, whole USING value;
  RETURN CASE WHEN whole THEN spelled ELSE value END;
EXCEPTION WHEN data_exception THEN
  RETURN value;
END $$;

COMMENT ON FUNCTION scd._respelled IS 'Internal: text as a type prints it, or as it is if that type cannot hold it whole.';
