CREATE OR REPLACE FUNCTION scd._lock(wanted text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF current_setting('transaction_read_only')::boolean THEN
    PERFORM scd._raise('25006', format('cannot write dimension %s in a read-only transaction', wanted), NULL,
                       'Turn off the read-only setting of this connection, or let scd.schedule run the merge.');
  END IF;
  PERFORM scd._may_merge(wanted);
  UPDATE scd._progress p
  -- Another role's table of that name must not become the dimension by this.
  SET table_oid = CASE WHEN s.table_owner IS NULL THEN coalesce(
                    scd._relation(schema_name, table_name),
                    -- It may have been renamed.
                    CASE WHEN home_oid = 'scd._all_progress'::regclass THEN table_oid END) END,
      home_oid = 'scd._all_progress'::regclass,
      table_owner = coalesce(s.table_owner, pg_get_userbyid(scd._owner(schema_name, table_name)), p.table_owner)
  FROM scd._registry r LEFT JOIN scd._stranger s USING (schema_name, table_name)
  WHERE p.dimension = wanted AND r.dimension = wanted;
  PERFORM scd._pass_on_rights(schema_name, table_name) FROM scd._registry WHERE dimension = wanted;
END $$;

COMMENT ON FUNCTION scd._lock IS 'Internal: waits for the other writers of a dimension, and keeps them out until commit.';
