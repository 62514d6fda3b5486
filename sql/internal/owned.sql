CREATE OR REPLACE FUNCTION scd._owned(r scd._registry) RETURNS scd._registry
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT scd._owns(r.schema_name, r.table_name, r.declared_by) THEN
    PERFORM scd._raise('42501', format('must be owner of dimension %s', r.dimension), NULL,
                       format('Ask role %I.', coalesce(pg_get_userbyid(scd._owner(r.schema_name, r.table_name)),
                                                       r.declared_by)));
  END IF;
  RETURN r;
END $$;

COMMENT ON FUNCTION scd._owned IS 'Internal: the declaration given, or a refusal if the caller does not own it.';
