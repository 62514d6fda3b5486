CREATE OR REPLACE FUNCTION scd._observations(r scd._registry, given jsonb, path name[])
RETURNS TABLE (at timestamptz, kind text, "values" jsonb, run_id bigint, note text, stands boolean, state text, replaced_by bigint,
               version text, valid_from timestamptz)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT scd._may_read_past(r);
  SELECT at, kind, "values", o.run_id, (SELECT note FROM scd.run WHERE run_id = o.run_id), stands, state, replaced_by, version, valid_from
  FROM scd._perform(r, 'observations', jsonb_build_object('key', scd._given_key(r, given)::text), path) entry,
       jsonb_to_record(entry) o (at timestamptz, kind text, "values" jsonb, run_id bigint, stands boolean, state text, replaced_by bigint,
                                 version text, valid_from timestamptz, place bigint)
  ORDER BY at, place
$$;

COMMENT ON FUNCTION scd._observations IS 'Internal: scd.observations.';
