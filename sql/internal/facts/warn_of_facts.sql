-- A link warns of each fact once, and scd.assign_keys at every call.
CREATE OR REPLACE FUNCTION scd._warn_of_facts(fact regclass, link jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  linked boolean := link -> 'linked';
  its_row text := format('fact_oid = %s AND home_oid = %L::regclass AND surrogate = %L', fact::oid, 'scd._all_links', link ->> 'surrogate');
  uncovered text := format('(SELECT %1$I[1] AS key, %1$I[3] AS cause, _copies, hashtextextended(%1$I[:2]::text, 0) AS digest '
                           'FROM pg_temp._scd_uncovered WHERE %1$I IS NOT NULL) uncovered', '_uncovered_' || (link ->> 'n'));
  news text := uncovered;
  warning record;
BEGIN
  IF linked THEN
    news := format('(SELECT *, row_number() OVER (PARTITION BY digest) AS nth FROM %s) uncovered '
                   'LEFT JOIN (SELECT digest, count(*) AS times FROM scd._link, unnest(warned) digest WHERE %s GROUP BY 1) known USING (digest) '
                   'WHERE nth > coalesce(times, 0)', uncovered, its_row);
  END IF;
  FOR warning IN
    SELECT message, hint, sum((answer ->> 'facts')::bigint) FILTER (WHERE place = 1) AS facts,
           array_to_string((array_agg('(' || key || ')' ORDER BY length(key), key))[:5], ', ') AS keys
    FROM scd._beside_facts(link, 'rows', format(
           'SELECT cause, sum(facts) AS facts, array_agg(key) FILTER (WHERE place <= 5) AS keys '
           'FROM (SELECT cause, key, sum(_copies) AS facts, row_number() OVER (PARTITION BY cause ORDER BY length(key), key) AS place '
           'FROM %s GROUP BY cause, key) k GROUP BY cause', news)) answer
    CROSS JOIN jsonb_array_elements_text(answer -> 'keys') WITH ORDINALITY k (key, place)
    JOIN (VALUES
      (1, 'elsewhere', 'some facts still point at another key''s row of dimension %s',
       'No version of their own key covers them. Set their surrogate keys to NULL, or declare an unknown_member.'),
      (2, 'unknown', 'dimension %s has no version of some facts'' keys', 'Merge those keys, or pass infer => true to give each an inferred member.'),
      (3, 'early', 'some facts are older than their key''s first version in dimension %s', 'Pass early_facts => ''first'' to give them that version.'),
      (4, 'gap', 'some facts have no time, or one when their key had ended in dimension %s', 'Check the facts'' times, and the deletions of those keys.')
    ) wording (rank, cause, message, hint) ON cause = answer ->> 'cause'
    GROUP BY rank, message, hint ORDER BY rank
  LOOP
    PERFORM scd._raise('01000', format(warning.message, link ->> 'dimension'),
                       format('Facts of %s with no version for %I: %s. First keys (%s): %s.', fact, link ->> 'surrogate', warning.facts, link ->> 'key_names', warning.keys),
                       warning.hint);
  END LOOP;
  IF linked THEN
    EXECUTE format('UPDATE scd._link SET warned = digests FROM (SELECT ARRAY(SELECT digest FROM %s WHERE $1 ORDER BY 1)) now (digests) '
                   'WHERE %s AND warned <> digests', uncovered, its_row) USING (link -> 'warns_if_unchanged')::boolean;
  END IF;
END $$;
COMMENT ON FUNCTION scd._warn_of_facts IS 'Internal: warns of the facts in pg_temp._scd_uncovered that no version covers.';
