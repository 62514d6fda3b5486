CREATE OR REPLACE FUNCTION scd._may_merge(wanted text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF EXISTS (SELECT FROM scd._access WHERE dimension = wanted AND NOT may_merge) THEN
    PERFORM scd._raise('42501', format('permission denied for dimension %s', wanted), NULL,
                       format('Its owner can run SELECT scd.grant_merge(%L, %L).', wanted, current_user));
  END IF;
END $$;

COMMENT ON FUNCTION scd._may_merge IS 'Internal: refuses unless the caller may merge a dimension.';
