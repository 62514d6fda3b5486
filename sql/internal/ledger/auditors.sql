CREATE OR REPLACE FUNCTION scd._auditors(side_table regclass) RETURNS SETOF oid
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT grantee FROM pg_attribute, aclexplode(attacl) WHERE attrelid = side_table AND attname = '_run'
$$;
COMMENT ON FUNCTION scd._auditors IS 'Internal: the roles that scd._set_ledger_rights has let read the past in a ledger or a journal.';
