-- PL/Java fetches our classes with queries of its own. On Java 17, a backend that exits during one
-- restarts the whole server, so whatever could end it is given its chance before they begin.
CREATE OR REPLACE FUNCTION scd._start_java() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
  timer CONSTANT text := 'client_connection_check_interval';
  callers text := current_setting(timer);
  period interval := callers::interval;
  rings_by timestamptz := clock_timestamp() + period;
BEGIN
  IF NOT (has_schema_privilege('sqlj', 'USAGE') AND has_function_privilege('scd._java_load()', 'EXECUTE')) THEN
    PERFORM scd._raise('42501', format('role %I may not start Java', current_user), NULL,
      format('A superuser can run: GRANT USAGE ON SCHEMA sqlj TO %1$I; GRANT EXECUTE ON FUNCTION scd._java_load, '
             'scd._java_define, scd._java_run, scd._java_resume, scd._engine_jvm TO %1$I;', current_user));
  END IF;

  -- The timer looks for a lost client, and is all that wakes a waiting backend for a cancel. It is
  -- wound anew only as it rings: so let it ring now, for a pause that outlasts the loading.
  IF period > '0' AND period < '2s' THEN
    PERFORM set_config(timer, '2s', true);
  END IF;
  -- Preparing a call that is never made starts the JVM, with no query under it.
  PERFORM scd._java_load() WHERE random() < 0;
  IF period < '2s' THEN
    PERFORM pg_sleep_until(rings_by + interval '5ms');
  END IF;

  -- Should it ring under Java even so, it finds nothing to do.
  PERFORM set_config(timer, '0', true);
  PERFORM scd._java_load();
  PERFORM set_config(timer, callers, true);
END $$;

COMMENT ON FUNCTION scd._start_java IS 'Internal: starts this connection''s JVM, and then loads the engine into it.';
