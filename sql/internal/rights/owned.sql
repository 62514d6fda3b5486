CREATE OR REPLACE FUNCTION scd._owned(r scd._registry) RETURNS scd._registry
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT scd._owns(r.schema_name, r.table_name, r.declared_by) THEN
    PERFORM scd._raise('42501', format('must be owner of dimension %s', r.dimension), NULL,
                       coalesce((SELECT format('The name was last used by role %I, which must first run '
                                               'scd.undefine with purge => true. That loses its runs and rejects.', table_owner)
                                 FROM scd._stranger s WHERE (s.schema_name, s.table_name) = (r.schema_name, r.table_name)),
                                format('Ask role %I.', coalesce(pg_get_userbyid(scd._owner(r.schema_name, r.table_name)),
                                                                r.declared_by))));
  END IF;
  RETURN r;
END $$;

COMMENT ON FUNCTION scd._owned IS 'Internal: the declaration given, or a refusal if the caller does not own it.';
