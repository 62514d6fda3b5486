CREATE OR REPLACE FUNCTION scd._begin_run(
  label text, as_of text, dry_run boolean, force boolean, is_empty boolean, needs_every_row boolean,
  OUT run bigint, OUT run_time timestamptz, OUT run_at text, OUT last_at text, OUT backfill boolean,
  OUT first_load boolean, OUT journaled boolean, OUT triggers text, OUT hidden boolean, OUT erased boolean,
  OUT first_run text, OUT first_at timestamptz, OUT pruned_before timestamptz)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := (SELECT x FROM scd._registry x WHERE dimension = label);
  p scd._progress := (SELECT x FROM scd._progress x WHERE dimension = label);
  ledger regclass := scd._relation(r.schema_name, scd._beside('_scd_', r.table_name));
  -- Periods with no zone follow the wall clock, which may go back.
  zoned boolean := lower(r.settled ->> 'time_type') = 'timestamptz';
  clock timestamptz;
BEGIN
  SELECT c.run, c.run_time, c.journaled, c.triggers, c.first_run, c.first_at
  INTO run, clock, journaled, triggers, first_run, first_at FROM scd._begin_change(label) c;
  IF is_empty AND p.filled THEN
    IF NOT force THEN
      PERFORM scd._raise('55000', format('dimension %s was emptied', label),
                         'Its ledger and its runs belong to the rows that it had.',
                         'Restore its rows. To start its history over instead, merge with force => true.');
    END IF;
    PERFORM scd._keep_only_erasures(ledger);
    PERFORM scd._forget_runs(label, clock);
    p := (SELECT x FROM scd._progress x WHERE dimension = label);
  END IF;

  run_time := coalesce(nullif(as_of, '')::timestamptz,
                       CASE WHEN zoned THEN greatest(clock, p.last_run_time + '1 microsecond')
                            WHEN clock::timestamp <= p.last_run_time::timestamp
                            THEN (p.last_run_time::timestamp + '1 microsecond')::timestamptz ELSE clock END);
  IF NOT isfinite(run_time) OR run_time > clock AND as_of <> '' AND NOT force THEN
    PERFORM scd._raise('22023', format('as_of for dimension %s is in the future', label), format('It is %s.', run_time),
                       'Every later run would have to come after it. If you mean that, pass force => true.');
  END IF;
  run_at := CASE WHEN zoned THEN run_time::text ELSE run_time::timestamp::text END;
  last_at := coalesce(CASE WHEN zoned THEN p.last_run_time::text ELSE p.last_run_time::timestamp::text END, '-infinity');
  backfill := CASE WHEN zoned THEN run_time < last_at::timestamptz ELSE run_at::timestamp < last_at::timestamp END;

  first_load := is_empty AND NOT EXISTS (SELECT FROM scd._change WHERE dimension = label AND (operation <> 'merge' OR _change.first_load));
  IF first_load THEN
    EXECUTE format('SELECT NOT EXISTS (SELECT 1 FROM %s LIMIT 1)', ledger) INTO first_load;
  END IF;
  -- All that a first load writes is what no later write accounts for.
  journaled := journaled AND NOT first_load;
  hidden := needs_every_row
            AND scd._owner(r.schema_name, r.table_name) <> to_regrole(quote_ident(current_user))
            AND scd._hides_rows(scd._relation(r.source_schema, r.source_name));
  erased := p.has_erased;
  pruned_before := coalesce(p.pruned_before, '-infinity');
  IF NOT dry_run THEN
    run := nextval('scd._run_id');
  END IF;
END $$;

COMMENT ON FUNCTION scd._begin_run IS 'Internal: fixes a merge''s time, and refuses one that cannot be placed.';
