CREATE OR REPLACE FUNCTION scd._sequence_of(target regclass, surrogate text) RETURNS regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(pg_get_serial_sequence(target::text, surrogate)::regclass, (
    SELECT d.refobjid
    FROM pg_attribute a
    JOIN pg_attrdef e ON e.adrelid = a.attrelid AND e.adnum = a.attnum AND pg_get_expr(adbin, adrelid) ~ '^nextval\([^()]*\)$'
    JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = e.oid AND d.refobjid <> target
    WHERE a.attrelid = target AND a.attname = surrogate))
$$;

COMMENT ON FUNCTION scd._sequence_of IS 'Internal: the sequence that a column draws from, if any.';
