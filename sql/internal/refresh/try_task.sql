-- Readers see the log, so it gets no text that may quote a row. The caller is given the whole error.
CREATE OR REPLACE FUNCTION scd._try_task(task jsonb, commits boolean, path name[]) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  refresh timestamptz := task ->> 'refresh_at';
  started timestamptz := clock_timestamp();
  rows_written bigint;
  code text;
  message text;
  detail text;
  hint text;
  raised_as text;
  violated text;
  whole text;
BEGIN
  -- The first lock shows that this refresh is running. By the second, the role's refreshes take turns.
  PERFORM pg_advisory_xact_lock(hashtext('pgscd refreshing'), hashtext(extract(epoch FROM refresh)::text)),
          pg_advisory_xact_lock(hashtext('pgscd refresh'), hashtext(current_user)) WHERE commits;
  IF task -> 'pass' = '1' THEN
    SELECT m.written, m.code, CASE WHEN m.code = '57014' THEN m.message ELSE scd._without_values(m.message, dimension) END, m.error
    INTO rows_written, code, message, whole
    FROM scd._registry, scd._try_merge(format('%I.%I', schema_name, table_name), commits, path) m WHERE dimension = task ->> 'name';
  ELSE
    BEGIN
      rows_written := scd._key_linked(task ->> 'name', task ->> 'inferring', path);
      PERFORM scd._check_deferred(path) WHERE commits;
    EXCEPTION WHEN OTHERS OR query_canceled OR assert_failure THEN
      GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT, detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT,
                              raised_as = PG_DATATYPE_NAME, violated = CONSTRAINT_NAME;
      rows_written := NULL;
      whole := concat_ws(E'\n', message, 'DETAIL: ' || nullif(detail, ''), 'HINT: ' || nullif(hint, ''));
      message := CASE WHEN raised_as = 'pgscd refusal' OR code IN ('57014', '55P03') THEN concat_ws(E'\n', message, 'HINT: ' || nullif(hint, ''))
                      ELSE format('It failed with SQLSTATE %s%s. The text is not kept, since it may quote a fact. Refresh to see it.',
                                  code, ', on constraint ' || quote_ident(nullif(violated, ''))) END;
    END;
  END IF;
  UPDATE scd._step
  SET status = CASE WHEN code IS NOT NULL THEN 'failed' WHEN task ->> 'inferring' IS NOT NULL THEN 'waiting' ELSE 'succeeded' END,
      written = rows_written, error_code = code, error = CASE WHEN code IS NOT NULL THEN message END,
      elapsed = coalesce(elapsed, '0') + (clock_timestamp() - started), alive_at = clock_timestamp()
  WHERE (refresh_at, step) = (refresh, (task ->> 'step')::int);
  RETURN jsonb_build_object(task ->> 'step', whole);
END $$;
COMMENT ON FUNCTION scd._try_task IS 'Internal: runs one task of a refresh and logs its outcome. Returns any error under the step''s number.';
