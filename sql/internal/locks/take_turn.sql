-- One loader truncates its source and then merges; another merges and then truncates. No order of the two
-- locks suits both. So this waits for one lock at a time, and lets go of it if the next is not free.
CREATE OR REPLACE FUNCTION scd._take_turn(label text, source_schema name, source_name name, declaring boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  patience text := current_setting('lock_timeout');
  source regclass := scd._relation(source_schema, source_name);
  -- The caller gets a better message for a source that it may not read.
  readable boolean := scd._may_select(source);
  busy regclass;
  trying text;
BEGIN
  LOOP
    BEGIN
      trying := NULL;
      IF busy IS NOT NULL THEN
        PERFORM scd._hold(nspname, relname, false) FROM pg_class c JOIN pg_namespace s ON s.oid = relnamespace WHERE c.oid = busy;
        trying := 'dimension';
        PERFORM set_config('lock_timeout', '50ms', true);
      END IF;
      IF declaring THEN
        PERFORM scd._claim(label);
      ELSE
        PERFORM scd._lock(label);
      END IF;
      trying := 'source';
      PERFORM set_config('lock_timeout', '50ms', true);
      PERFORM scd._hold(source_schema, source_name, false) WHERE readable;
      PERFORM set_config('lock_timeout', patience, true);
      RETURN;
    EXCEPTION WHEN lock_not_available THEN
      IF trying IS NULL THEN
        RAISE;
      END IF;
      source := scd._relation(source_schema, source_name);
      busy := CASE WHEN trying = 'source' THEN coalesce(
        (SELECT min(relation) FROM pg_locks
         WHERE mode = 'AccessExclusiveLock' AND pid IS DISTINCT FROM pg_backend_pid()
           AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
           AND relation IN (SELECT scd._source_relations(source)) AND scd._may_select(relation)),
        source) END;
    END;
  END LOOP;
END $$;
COMMENT ON FUNCTION scd._take_turn IS 'Internal: locks a dimension and holds its source, without a deadlock with a loader.';
