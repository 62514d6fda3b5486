-- Views outlast a purge if something is built on them. They then show no member as inferred, until the next declaration.
CREATE OR REPLACE FUNCTION scd._free_ledger(schema_name name, table_name name) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._execute(format('CREATE OR REPLACE VIEW %1$s AS SELECT NULL::%2$s%3$s AS %4$I WHERE false; COMMENT ON VIEW %1$s IS %5$L',
                             v.name, declared_type, ' COLLATE ' || collated_as, c.name, 'Made by pgscd, for the dimension beside it. Do not edit.'))
  FROM scd._views(schema_name, table_name) v, scd._columns(CASE WHEN kind = 'VIEW' THEN v.name::regclass END) c WHERE ours AND suffix = ''
$$;
COMMENT ON FUNCTION scd._free_ledger IS 'Internal: lets a ledger be dropped from under the views of its dimension.';
