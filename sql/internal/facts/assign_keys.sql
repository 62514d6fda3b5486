CREATE OR REPLACE FUNCTION scd._assign_keys(request jsonb, path name[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r scd._registry := scd._lookup(request ->> 'dimension', path);
  link scd._all_links := scd._read_link(request || jsonb_build_object('path', path, 'occurred_at', CASE r.type WHEN 2 THEN request -> 'occurred_at' END));
  fact regclass := link.fact_oid;
BEGIN
  PERFORM scd._check_objects(r, false), scd._check_keying(link, fact, r);
  PERFORM scd._check_shards(r.dimension, theirs), scd._check_colocated(r.dimension, fact, own, scd._relation(r.schema_name, r.table_name))
  FROM unnest(link.key, scd._key_columns(r)) part (own, theirs) WHERE lower(theirs) = lower(r.distribute_by)
  ORDER BY theirs <> r.distribute_by LIMIT 1;
  BEGIN
    PERFORM scd._infer_members(link, path) WHERE link.infer;
    RETURN scd._key_facts(ARRAY[link], path);
  EXCEPTION WHEN undefined_function OR datatype_mismatch THEN
    PERFORM scd._raise('42804', format('the columns of fact table %s do not match dimension %s', fact, r.dimension),
                       SQLERRM, 'Its key and surrogate columns need types like those of the dimension.');
  END;
END $$;
COMMENT ON FUNCTION scd._assign_keys IS 'Internal: scd.assign_keys.';
