CREATE OR REPLACE FUNCTION scd._warn_of_left_out(names text[], started timestamptz) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._raise('01000', 'the refresh leaves out dimensions whose schema is gone', format('They are %s.', string_agg(dimension, ', ' ORDER BY dimension)),
                    'Declare them again, or forget them with scd.undefine.')
  FROM scd.dimension JOIN scd._registry USING (dimension)
  WHERE owner = current_user AND to_regnamespace(quote_ident(schema_name)) IS NULL HAVING count(*) > 0;
  SELECT scd._raise('01000', 'the refresh leaves out fact tables of other roles', format('They are %s.', string_agg(DISTINCT f.fact, ', ')),
                    'Keying them would run their triggers with your rights. Name those whose owners you trust.')
  FROM scd.fact f JOIN scd._linked t ON t.label = f.fact AND t.owns AND t.fact IS NOT NULL
  WHERE names IS NOT NULL AND dimension IN (SELECT name FROM scd._step WHERE refresh_at = started)
    AND f.fact NOT IN (SELECT name FROM scd._step WHERE refresh_at = started) HAVING count(*) > 0
$$;
COMMENT ON FUNCTION scd._warn_of_left_out IS 'Internal: warns of what a caller might expect a refresh to take, and it does not.';
