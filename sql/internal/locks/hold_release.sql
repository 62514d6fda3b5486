-- Reading the table locks it until commit, so an upgrade and a call never overlap. An upgrade
-- truncates it, so a snapshot older than the upgrade sees no row.
CREATE OR REPLACE FUNCTION scd._hold_release() RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  installed text;
BEGIN
  LOCK TABLE scd.installation IN ACCESS SHARE MODE;
  SELECT build INTO installed FROM scd.installation;
  IF NOT FOUND THEN
    PERFORM scd._raise('40001', 'pgscd was upgraded during this transaction', NULL, 'Run the transaction again.');
  END IF;
  RETURN installed;
END $$;

COMMENT ON FUNCTION scd._hold_release IS 'Internal: keeps upgrades out until commit, and returns the installed build.';
