CREATE OR REPLACE FUNCTION public.scd2_merge(dimension text, as_of timestamptz DEFAULT NULL,
                                             dry_run boolean DEFAULT false, force boolean DEFAULT false)
RETURNS SETOF scd.merge_result ROWS 1
LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT * FROM scd.scd2_merge(dimension, as_of, dry_run, force);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION public.scd2_merge(text, timestamptz, boolean, boolean) IS 'The same as scd.scd2_merge.';
GRANT EXECUTE ON FUNCTION public.scd2_merge(text, timestamptz, boolean, boolean) TO PUBLIC;
