CREATE OR REPLACE FUNCTION scd.prune(dimension text, before timestamptz) RETURNS bigint
LANGUAGE plpgsql AS $$
BEGIN
  RETURN (
    SELECT pg_catalog.jsonb_object_field(result, 'forgotten')::bigint
    FROM pg_catalog.current_schemas(true) path,
         scd._perform(scd._owned(scd._lookup(dimension, path)), 'prune',
                      pg_catalog.jsonb_build_object('before', coalesce(pg_catalog.to_jsonb(before), '""')), path) result);
EXCEPTION WHEN OTHERS THEN ${pgscd.raise_again}
END $$;

COMMENT ON FUNCTION scd.prune IS
  'Forgets older runs, rejects and no-change observations, except each version''s last. Returns how many.';
