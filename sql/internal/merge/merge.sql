CREATE OR REPLACE FUNCTION scd._merge(called_as int, given text, as_of timestamptz, dry_run boolean, force boolean,
                                      path name[])
RETURNS scd.merge_result
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET IntervalStyle = 'postgres' AS $$
DECLARE
  arguments jsonb := jsonb_build_object('started_at', clock_timestamp(), 'as_of', coalesce(to_jsonb(as_of), '""'),
                                        'dry_run', dry_run IS TRUE, 'force', force IS TRUE);
  r scd._registry := scd._lookup(given, path);
  result jsonb;
BEGIN
  IF r.type <> called_as THEN
    PERFORM scd._raise('22023', format('dimension %s is of type %s', r.dimension, r.type), NULL,
                       format('Use scd%s_merge(%L).', r.type, given));
  END IF;
  IF dry_run THEN
    result := scd._rehearse(r, 'merge', arguments, path);
  ELSE
    result := scd._perform(r, 'merge', arguments, path);
  END IF;
  RETURN jsonb_populate_record(NULL::scd.merge_result, result);
END $$;

COMMENT ON FUNCTION scd._merge IS 'Internal: a merge. called_as is the type that the caller expects, or NULL for any.';
