-- A loader may have converted its column in any of these ways, so the one whose results the source has most often is taken.
-- In each expression, %1$s is the value. The queries give the stored values and the source's, in a column v.
CREATE OR REPLACE FUNCTION scd._conversion(stored text, present text, old text, new text) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  zoned boolean := old ~ '^(date|timestamp)' AND new ~ '^(date|timestamp)' AND (old ~ 'with time') <> (new ~ 'with time');
  -- Text may spell a value in many ways, and is kept whole if the widest type of that sort reads it alike.
  widest text := CASE WHEN old !~ '^(text|character)' THEN NULL WHEN new ~ '^(date|timestamp)' THEN 'timestamptz'
                      WHEN new ~ '^(smallint|integer|bigint|numeric|real|double)' THEN 'numeric' WHEN new ~ '^(boolean|uuid|jsonb)$' THEN new END;
  way record;
  exact boolean;
  matches bigint;
  most bigint := -1;
  best text;
BEGIN
  FOR way IN SELECT forth || '::' || new AS forth, back || '::' || old AS back FROM (VALUES
      ('%1$s::text', '%1$s::text', true), ('%1$s', '%1$s', true),
      ('to_jsonb(%1$s)', '(%1$s #>> ''{}'')', new = 'jsonb'), ('(%1$s::jsonb #>> ''{}'')', 'to_jsonb(%1$s)', old ^@ 'json'),
      ('%1$s::int', '%1$s::int', 'boolean' IN (old, new)),
      ('(%1$s::timestamp AT TIME ZONE ''UTC'')', '(%1$s AT TIME ZONE ''UTC'')', zoned AND new ~ 'with time'),
      ('(%1$s AT TIME ZONE ''UTC'')', '(%1$s::timestamp AT TIME ZONE ''UTC'')', zoned AND old ~ 'with time')) w (forth, back, applies) WHERE applies
  LOOP
    BEGIN
      EXECUTE format('SELECT bool_and(%s) IS NOT FALSE AND count(DISTINCT v::text) = count(DISTINCT w::text),
                             count(*) FILTER (WHERE w::text IN (SELECT v::%s::text FROM (%s) present))
                      FROM (SELECT v, %s AS w FROM (%s) stored WHERE v IS NOT NULL) converted',
                     CASE WHEN widest IS NOT NULL AND way.forth ^@ '%1$s::text'
                          THEN format('v::text::%1$s = w::text::%1$s AND (%1$L <> ''timestamptz'' OR v ~ ''^\d{4}-\d\d-\d\d[^.]*([.]\d{1,6}0*(\D.*)?)?$'')', widest)
                          ELSE format('(to_jsonb(%s) = to_jsonb(v)) IS TRUE', format(way.back, 'w')) END,
                     new, present, format(way.forth, 'v'), stored) INTO exact, matches;
    EXCEPTION WHEN data_exception OR cannot_coerce THEN
      CONTINUE;
    END;
    IF exact AND matches > most AND (matches > 0 OR NOT zoned OR now()::timestamp = now() AT TIME ZONE 'UTC') THEN
      best := way.forth;
      most := matches;
    END IF;
  END LOOP;
  RETURN best;
END $$;

COMMENT ON FUNCTION scd._conversion IS 'Internal: an expression that gives each stored value another type and loses nothing, or NULL.';
