-- A whole history says when its keys began. A call of scd.assign_keys is a link that was never stored, and has no usual rule.
CREATE OR REPLACE FUNCTION scd._early_facts(declared text, on_missing text, usual text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(declared, CASE on_missing WHEN 'withdraw' THEN 'unknown' END, usual, 'first')
$$;
COMMENT ON FUNCTION scd._early_facts IS 'Internal: what a link gives a fact from before its key''s first version.';
