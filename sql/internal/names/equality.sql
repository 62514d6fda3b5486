-- An operator named = proves nothing: that of box compares areas. A default btree class does.
CREATE OR REPLACE FUNCTION scd._equality(type_id oid) RETURNS name
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  t pg_type := (SELECT x FROM pg_type x WHERE x.oid = type_id);
BEGIN
  IF t.typtype = 'd' THEN
    RETURN scd._equality(t.typbasetype);
  ELSIF t.typtype IN ('e', 'r', 'm') THEN
    RETURN 'pg_catalog';
  ELSIF t.typcategory = 'A' AND t.typelem <> 0 THEN
    RETURN CASE WHEN scd._equality(t.typelem) IS NOT NULL THEN 'pg_catalog' END;
  ELSIF t.typtype = 'c' THEN
    RETURN (SELECT 'pg_catalog' FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
            HAVING bool_and(scd._equality(atttypid) IS NOT NULL));
  END IF;
  RETURN (SELECT (SELECT nspname FROM pg_namespace WHERE oid = c.opcnamespace)
          FROM pg_opclass c
          WHERE c.opcdefault AND c.opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree')
            AND c.opcintype = ANY (type_id || ARRAY(SELECT casttarget FROM pg_cast
                                                    WHERE castsource = type_id AND castmethod = 'b'
                                                      AND castcontext = 'i'))
          ORDER BY c.opcintype <> type_id
          LIMIT 1);
END $$;

COMMENT ON FUNCTION scd._equality IS 'Internal: the schema of a type''s true equality operator, or NULL if it has none.';
