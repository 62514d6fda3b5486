GRANT EXECUTE ON ALL ROUTINES IN SCHEMA scd TO PUBLIC;

-- TRUNCATE, so that a snapshot from before this upgrade sees no release at all.
TRUNCATE scd.installation;
INSERT INTO scd.installation (version, build, host) VALUES ('${version}', '${build}', '${host}');
