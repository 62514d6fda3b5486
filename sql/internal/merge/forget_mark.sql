CREATE OR REPLACE FUNCTION scd._forget_mark(label text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._lock(label);
  UPDATE scd._progress SET mark = NULL, next_mark = NULL, awaited = NULL, marked_by = NULL, unseen_from = NULL
  WHERE dimension = label
$$;

COMMENT ON FUNCTION scd._forget_mark IS 'Internal: makes the next merge of a dimension compare its whole source.';
