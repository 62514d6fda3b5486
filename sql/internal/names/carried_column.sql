CREATE OR REPLACE FUNCTION scd._carried_column(r scd._registry, given text, even_if_dropped boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- The ledger keeps a column that a later declaration left out.
  names text[] := ARRAY(
    SELECT c.name FROM scd._columns(scd._relation(r.schema_name, r.table_name)) c
    WHERE r.settled -> 'carried' @> jsonb_build_array(jsonb_build_object('name', c.name))
       OR EXISTS (SELECT FROM pg_attribute
                  WHERE attrelid = scd._relation(r.schema_name, scd._beside('_scd_', r.table_name))
                    AND attname = scd._work_name(c.name)))
  || ARRAY(SELECT name FROM pg_attribute, regexp_replace(attname, '^__', '_') name
           WHERE even_if_dropped AND attrelid = scd._relation(r.schema_name, scd._beside('_scd_', r.table_name))
             AND attnum > 0 AND NOT attisdropped AND attname !~ '^_[^_]'
             AND name NOT IN (SELECT c.name FROM scd._columns(scd._relation(r.schema_name, r.table_name)) c));
  alike text[] := ARRAY(SELECT name FROM unnest(names) name WHERE lower(name) = lower(given));
BEGIN
  IF given = ANY (names) THEN
    RETURN given;
  ELSIF cardinality(alike) <> 1 THEN
    PERFORM scd._raise('42703', format('dimension %s carries no column "%s"', r.dimension, given), NULL,
                       format('Its columns are %s.', array_to_string(names, ', ')));
  END IF;
  RETURN alike[1];
END $$;

COMMENT ON FUNCTION scd._carried_column IS 'Internal: a column that a dimension has from its source, or a refusal.';
