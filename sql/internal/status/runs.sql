CREATE OR REPLACE FUNCTION scd._runs(names text[], how_many int, path name[])
RETURNS TABLE (run_id bigint, dimension text, operation text, status text, started_at text, run_time text, rows_read bigint, inserted bigint, updated bigint,
               deleted bigint, rejected bigint, seconds numeric, run_by name, undone_by bigint, in_journal boolean, error_code text, error text, note text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_column
DECLARE
  labels text[] := ARRAY(SELECT (scd._lookup(name, path)).dimension FROM unnest(names) name);
BEGIN
  PERFORM scd._raise('42501', format('this role may not see the runs of dimension %s', label), NULL, 'Its owner can call scd.grant_read.')
  FROM unnest(labels) label WHERE NOT scd._sees_runs(label);
  RETURN QUERY
  SELECT run_id, dimension,
         coalesce(j.operation, r.operation) AS operation,
         coalesce(status, 'succeeded') AS status,
         to_json(coalesce(started_at, written_at)) #>> '{}' AS started_at, to_json(r.run_time) #>> '{}' AS run_time,
         rows_read, inserted, updated, r.deleted, rejected, round(extract(epoch FROM elapsed), 3) AS seconds, run_by,
         undone_by, coalesce(written_at > now() - d.undo_for, false) AS in_journal, error_code, error, note
  FROM scd.run r
  FULL JOIN scd._journaled j USING (dimension, run_id)
  LEFT JOIN scd.dimension d USING (dimension)
  WHERE names = '{}' OR dimension = ANY (labels)
  ORDER BY run_id DESC LIMIT how_many;
END $$;
COMMENT ON FUNCTION scd._runs IS 'Internal: the latest runs and other writes, as "scd runs" lists them.';
