CREATE OR REPLACE FUNCTION scd._columns(relation regclass)
RETURNS TABLE (name text, declared_type text, base_type text, width int, equality text, collated_as text,
               has_default boolean, computed boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $$
DECLARE
  a record;
  t pg_type;
  modifier int;
  equalities jsonb := '{}';
BEGIN
  FOR a IN SELECT * FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped ORDER BY attnum
  LOOP
    modifier := a.atttypmod;
    SELECT * INTO t FROM pg_type WHERE oid = a.atttypid;
    WHILE t.typtype = 'd' LOOP
      modifier := t.typtypmod;
      SELECT * INTO t FROM pg_type WHERE oid = t.typbasetype;
    END LOOP;
    IF NOT equalities ? t.oid::text THEN
      equalities := equalities || jsonb_build_object(t.oid, scd._equality(t.oid));
    END IF;

    name := a.attname;
    declared_type := format_type(a.atttypid, a.atttypmod);
    base_type := format_type(t.oid, modifier);
    width := greatest(t.typlen, 0);
    equality := equalities ->> t.oid::text;
    collated_as := nullif(a.attcollation, 0)::regcollation;
    has_default := a.atthasdef OR a.attidentity <> '';
    computed := a.attgenerated <> '';
    RETURN NEXT;
  END LOOP;
END $$;

COMMENT ON FUNCTION scd._columns IS 'Internal: the columns of a relation, as the planner needs them.';
