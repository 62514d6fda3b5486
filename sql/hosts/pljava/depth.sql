CREATE OR REPLACE FUNCTION scd._depth() RETURNS int
LANGUAGE sql STABLE
RETURN coalesce(nullif(current_setting('scd.depth', true), '')::int, 0);

COMMENT ON FUNCTION scd._depth IS 'Internal: how many calls of the engine are under way. A trigger may start another.';
