CREATE OR REPLACE FUNCTION scd._distribute(label text, by_column text, created boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  source regclass := scd._relation(r.source_schema, r.source_name);
  target regclass := scd._relation(r.schema_name, r.table_name);
  ledger regclass := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  t record;
  verbosity text := current_setting('client_min_messages');
BEGIN
  -- Citus would tell the caller to remove the local rows, which is done here.
  PERFORM set_config('client_min_messages', 'warning', true);
  FOR t IN
    SELECT * FROM (VALUES (target, by_column), (ledger, scd._work_name(by_column)),
                          (scd._relation(r.schema_name, scd._beside('_scdlog_', r.table_name)), scd._work_name(by_column))) t (relation, spread_by)
  LOOP
    IF (created OR t.relation <> target) AND NOT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = t.relation) THEN
      -- Citus can keep unique only what includes the column.
      PERFORM scd._execute(format('ALTER TABLE %s DROP CONSTRAINT %2$I, ADD CONSTRAINT %2$I PRIMARY KEY (%s, %I)', t.relation, conname,
                                  (SELECT string_agg(quote_ident(attname), ', ' ORDER BY array_position(conkey, attnum))
                                   FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)), t.spread_by))
      FROM pg_constraint
      WHERE conrelid = t.relation AND contype = 'p'
        AND (SELECT attnum FROM pg_attribute WHERE attrelid = conrelid AND attname = t.spread_by) <> ALL (conkey);
      IF t.relation = target THEN
        PERFORM scd._identity_to_sequence(target, name)
        FROM unnest(ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = target AND attidentity <> '' AND NOT attisdropped)) name;
      ELSIF t.relation = ledger THEN
        PERFORM scd._number_on_shards(ledger);
      END IF;
      PERFORM create_distributed_table(t.relation, t.spread_by, colocate_with => source::text);
      PERFORM truncate_local_data_after_distributing_table(t.relation);
    END IF;
    PERFORM scd._check_colocated(label, t.relation, t.spread_by, source);
  END LOOP;
  PERFORM scd._create_control(r, by_column);
  PERFORM scd._create_shard_runner(r);
  PERFORM set_config('client_min_messages', verbosity, true);
END $$;

COMMENT ON FUNCTION scd._distribute IS 'Internal: distributes a dimension and what is kept beside it, as its source is.';
