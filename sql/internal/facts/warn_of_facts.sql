CREATE OR REPLACE FUNCTION scd._warn_of_facts(target regclass, fact text, link jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  known bigint[] := (SELECT warned FROM scd._link WHERE fact_oid = target AND surrogate = link ->> 'surrogate');
  digests bigint[];
  news bigint;
  keys text;
BEGIN
  EXECUTE format($query$
    WITH uncovered AS MATERIALIZED (SELECT %1$I[1] AS key, hashtextextended(%1$I::text, 0) AS digest FROM pg_temp._scd_keys WHERE %1$I IS NOT NULL),
         new AS MATERIALIZED (SELECT digest FROM uncovered EXCEPT ALL SELECT unnest($1))
    SELECT ARRAY(SELECT digest FROM uncovered WHERE $2 ORDER BY 1), (SELECT count(*) FROM new),
           array_to_string(ARRAY(SELECT DISTINCT '(' || key || ')' FROM uncovered WHERE digest IN (TABLE new) ORDER BY 1 LIMIT 5), ', ')
    $query$, '_uncovered_' || (link ->> 'n')) INTO digests, news, keys USING known, (link -> 'remembers')::boolean;
  UPDATE scd._link SET warned = digests WHERE fact_oid = target AND surrogate = link ->> 'surrogate' AND known <> digests;
  IF news > 0 THEN
    PERFORM scd._raise('01000', format('some facts of %s have no version in dimension %s', fact, link ->> 'dimension'),
                       format('Facts %s in %I: %s. First keys (%s): %s.',
                              CASE WHEN link ->> 'unknown' IS NULL THEN 'with no version to point at' ELSE 'given the unknown member' END,
                              link ->> 'surrogate', news, link ->> 'key_names', keys),
                       'If such a key has not been loaded yet, link with infer. If the facts are older than its first version, give the dimension '
                       'a min_valid_from (minValidFrom in a changelog). Otherwise the key had ended by then.');
  END IF;
END $$;
COMMENT ON FUNCTION scd._warn_of_facts IS 'Internal: warns, once, of each fact that no version covers.';
