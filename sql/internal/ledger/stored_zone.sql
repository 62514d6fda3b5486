CREATE OR REPLACE FUNCTION scd._stored_zone(schema_name name, table_name name) RETURNS text
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(
    (SELECT time_zone FROM scd._registry r WHERE r.schema_name = $1 AND r.table_name = $2),
    -- A ledger outlives its declaration. One from before release 3 does not say its zone, and the default was UTC.
    (SELECT coalesce(col_description(attrelid, attnum), 'UTC') FROM pg_attribute
     WHERE attrelid = scd._relation($1, scd._beside('_scd_', $2)) AND attname = '_at'))
$$;
COMMENT ON FUNCTION scd._stored_zone IS 'Internal: the time_zone that a table has had as a dimension, or NULL.';
