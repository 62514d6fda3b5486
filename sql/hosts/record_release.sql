-- The installer passes the release as settings of the transaction.

-- TRUNCATE, so that a snapshot from before this upgrade sees no release at all.
TRUNCATE scd.installation;
INSERT INTO scd.installation (version, build, host)
VALUES (current_setting('scd.new_version'), current_setting('scd.new_build'), current_setting('scd.new_host'));

-- A view of constants, since those are in every dump, and rows are not.
DO $$
BEGIN
  EXECUTE format('CREATE OR REPLACE VIEW scd._release AS SELECT %L::text AS version, %L::text[] AS changesets',
                 current_setting('scd.new_version'),
                 ARRAY(SELECT id FROM scd._changelog WHERE filename LIKE '%/tables.yaml' ORDER BY id COLLATE "C"));
END $$;
COMMENT ON VIEW scd._release IS 'Internal: what made this schema, for a dump that has no rows.';
GRANT SELECT ON scd._release TO PUBLIC;
