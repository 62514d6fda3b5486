-- AT TIME ZONE reads CET as an abbreviation with no summer time, and +02 with the other sign.
CREATE OR REPLACE FUNCTION scd._zone(time_zone text) RETURNS text
LANGUAGE sql SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' AS $$
  SELECT CASE WHEN zone ~ '^(CET|EET|MET|WET)$' THEN ':' || zone ELSE zone END FROM set_config('TimeZone', time_zone, true) zone
$$;
COMMENT ON FUNCTION scd._zone IS 'Internal: a time_zone, spelt so that AT TIME ZONE reads it as the setting TimeZone does.';
