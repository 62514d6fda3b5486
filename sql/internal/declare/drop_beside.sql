CREATE OR REPLACE FUNCTION scd._drop_beside(schema_name name, table_name name, keeps_ledger boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM scd._free_ledger(schema_name, table_name);
  PERFORM scd._execute('DROP TABLE ' || kept)
  FROM unnest('{_scd_,_scdlog_,_scdrun_}'::text[]) prefix, scd._relation(schema_name, scd._beside(prefix, table_name)) kept
  WHERE kept IS NOT NULL AND NOT (keeps_ledger AND prefix = '_scd_');
  PERFORM scd._execute('DROP FUNCTION ' || runner)
  FROM to_regprocedure(format('%I.%I(integer, jsonb)', schema_name, scd._beside('_scdrun_', table_name))) runner
  WHERE runner IS NOT NULL;
END $$;

COMMENT ON FUNCTION scd._drop_beside IS 'Internal: drops the tables that are kept beside a dimension.';
