-- A correction moves several periods in turn, and may retire a row, which then covers no instant. A constraint
-- that forbids either would fail on the day when it is needed.
CREATE OR REPLACE FUNCTION scd._check_constraints(label text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  target regclass := scd._relation(r.schema_name, r.table_name);
  service jsonb := r.settled -> 'service';
  gap interval := (r.settled ->> 'end_gap_microseconds' || ' microseconds')::interval;
  numbers jsonb := (SELECT jsonb_object_agg(role, attnum) FROM jsonb_each_text(service) s (role, name)
                    JOIN pg_attribute ON attrelid = target AND attname = name);
  retired text := format('%I = %I%s', service ->> 'valid_to', service ->> 'valid_from',
                         CASE WHEN gap > '0' THEN format(' - interval %L', gap) END);
  obstacles text;
  repairs text;
BEGIN
  WITH obstacle (name, repair) AS (
    SELECT conname, format('ALTER TABLE %s DROP CONSTRAINT %2$I, ADD CONSTRAINT %2$I CHECK (%s OR %s);',
                           target, conname, pg_get_expr(conbin, conrelid), retired)
    FROM pg_constraint
    WHERE conrelid = target AND contype = 'c' AND scd._of_retired_row(r, pg_get_expr(conbin, conrelid)) = 'false'
    UNION ALL
    SELECT attname, format('ALTER TABLE %s DROP COLUMN %I;', target, attname)
    FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attrelid = target AND attgenerated <> '' AND scd._of_retired_row(r, pg_get_expr(adbin, adrelid)) = 'error'
    UNION ALL
    -- WITHOUT OVERLAPS is an exclusion too, and refuses an empty period besides.
    SELECT conname, format('ALTER TABLE %s DROP CONSTRAINT IF EXISTS %I%s;', target, conname,
      CASE WHEN gap = '0' THEN format(', ADD CONSTRAINT %I %s DEFERRABLE INITIALLY DEFERRED', conname,
        CASE WHEN contype = 'x' THEN regexp_replace(pg_get_constraintdef(k.oid), ' DEFERRABLE$', '')
             ELSE (SELECT format('EXCLUDE USING gist (%s)', string_agg(format('%s WITH %s', pg_get_indexdef(conindid, n::int, false), oprname), ', ' ORDER BY n))
                   FROM unnest(conexclop) WITH ORDINALITY e (operator, n) JOIN pg_operator o ON o.oid = operator) END) END)
    FROM pg_constraint k JOIN pg_index ON indexrelid = conindid
    WHERE conrelid = target AND conexclop IS NOT NULL
      AND (indexprs IS NOT NULL OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = target AND attnum = ANY (conkey) AND attgenerated <> ''))
      AND (contype <> 'x' OR NOT condeferred OR gap > '0' AND indpred IS NULL)
    UNION ALL
    -- A retired row may share its end with another, and numbers move on one row at a time.
    SELECT x.relname, CASE WHEN k.oid IS NULL THEN format('DROP INDEX %s;', indexrelid::regclass)
                           ELSE format('ALTER TABLE %s DROP CONSTRAINT %I;', target, conname) END
    FROM pg_index JOIN pg_class x ON x.oid = indexrelid
    LEFT JOIN pg_constraint k ON conindid = indexrelid AND conrelid = target,
    LATERAL (SELECT ARRAY(SELECT role FROM jsonb_each_text(numbers) n (role, attnum)
                          WHERE attnum::smallint = ANY ((indkey::smallint[])[0:indnkeyatts - 1]))) c (roles)
    WHERE indrelid = target AND indisunique AND NOT indisexclusion AND indpred IS NULL AND NOT roles && '{surrogate,valid_from}'
      AND (roles && '{valid_to}' OR roles && '{version}' AND condeferred IS NOT TRUE))
  SELECT string_agg(quote_ident(name), ', ' ORDER BY name), string_agg(repair, ' ' ORDER BY name) INTO obstacles, repairs FROM obstacle;
  IF repairs IS NOT NULL THEN
    PERFORM scd._raise('55000', format('the constraints of table %s would refuse a correction or an undo', label),
                       format('In the way: %s.', obstacles), 'Run: ' || repairs);
  END IF;
END $$;
COMMENT ON FUNCTION scd._check_constraints IS 'Internal: refuses a type 2 table whose constraints forbid what a correction writes.';
