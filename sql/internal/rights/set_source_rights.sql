-- The right to the first column adds nothing, and tells this grant from one that the role had by itself.
CREATE OR REPLACE FUNCTION scd._set_source_rights(r scd._registry, merger regrole, allowed boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  source regclass := scd._relation(r.source_schema, r.source_name);
  first_column name := (SELECT attname FROM pg_attribute WHERE attrelid = source AND attnum > 0 AND NOT attisdropped ORDER BY attnum LIMIT 1);
BEGIN
  IF allowed AND NOT has_table_privilege(merger, source, 'SELECT') THEN
    EXECUTE format('GRANT SELECT, SELECT (%I) ON %s TO %s', first_column, source, merger);
  ELSIF NOT allowed AND ARRAY(SELECT attname FROM pg_attribute, aclexplode(attacl) WHERE attrelid = source AND grantee = merger) = ARRAY[first_column]
    AND NOT EXISTS (SELECT FROM scd._registry other
                    WHERE declared AND (source_schema, source_name) = (r.source_schema, r.source_name)
                      AND has_table_privilege(merger, scd._relation(schema_name, scd._beside('_scd_', table_name)), 'INSERT'))
    AND has_table_privilege(merger, source, 'SELECT') THEN
    EXECUTE format('REVOKE SELECT ON %s FROM %s', source, merger);
  END IF;
END $$;
COMMENT ON FUNCTION scd._set_source_rights IS 'Internal: lets a merging role read a source, until it merges no dimension of that source.';
