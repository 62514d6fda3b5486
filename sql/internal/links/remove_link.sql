CREATE OR REPLACE FUNCTION scd._remove_link(given text, given_surrogate text, path name[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted text := (SELECT scd._display(schema_name, table_name) FROM scd._resolve('fact', given, path));
  link scd._linked := (SELECT t FROM scd._linked t WHERE label = wanted AND lower(surrogate) = lower(given_surrogate COLLATE "default")
                       ORDER BY surrogate <> given_surrogate LIMIT 1);
BEGIN
  IF link.label IS NULL THEN
    PERFORM scd._raise('42704', format('fact table %s has no link in column "%s"', wanted, given_surrogate), NULL, 'scd.fact lists the links.');
  ELSIF NOT link.owns THEN
    PERFORM scd._raise('42501', format('must be owner of fact table %s', wanted), NULL, 'scd.fact names its owner.');
  END IF;
  PERFORM scd._drop_link(fact_schema, fact_name, surrogate) FROM scd._linked WHERE label = wanted AND surrogate = link.surrogate;
END $$;
COMMENT ON FUNCTION scd._remove_link IS 'Internal: scd.unlink.';
