CREATE OR REPLACE FUNCTION scd._present_name(given text) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(min(format('%I.%I', r.schema_name, r.table_name)), given)
  FROM scd._progress p JOIN scd._registry r USING (dimension), unnest(p.former_names) former, scd._resolve('dimension', former, '{public}') was
  WHERE r.declared AND format('%I.%I', was.schema_name, was.table_name) = given
    AND former NOT IN (SELECT dimension FROM scd._registry WHERE declared UNION SELECT fact FROM scd.fact)
$$;
COMMENT ON FUNCTION scd._present_name IS 'Internal: the name that a job was given for a dimension, after any rename.';
