CREATE OR REPLACE FUNCTION scd._expand_feed(options jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted text := lower(options ->> 'feed');
  source regclass := scd._relation((options ->> 'source_schema')::name, (options ->> 'source_name')::name);
  names text[] := ARRAY(SELECT name FROM scd._columns(source));
  -- A loader cannot write to a column that is always generated, so that is none of the source's own.
  landed text := (SELECT attname FROM pg_attribute WHERE attrelid = source AND NOT attisdropped AND scd._sequence_of(source, attname) IS NOT NULL
                    AND lower(attname) NOT IN (SELECT lower(jsonb_array_elements_text(options -> 'key')))
                    AND (attidentity = 'a' OR attname = 'landed' OR attname IN (SELECT sequence[1] FROM scd._registry WHERE dimension = options ->> 'dimension'))
                  ORDER BY attname <> 'landed', attnum DESC LIMIT 1);
  whole_history boolean := lower(options ->> 'on_missing') = 'withdraw';
  rule record;
  chosen text[];
BEGIN
  IF wanted NOT IN (SELECT feed FROM scd._feeds()) THEN
    PERFORM scd._raise('22023', format('feed "%s" is not known', options ->> 'feed'), NULL,
                       (SELECT format('Use one of: %s.', string_agg(DISTINCT feed, ', ')) FROM scd._feeds()));
  ELSIF wanted IS NULL OR source IS NULL THEN
    RETURN options;
  END IF;
  options := options - ARRAY(SELECT key FROM jsonb_each(options) WHERE value = 'null');
  -- Release 3 stored a loader's counters as the order of history.
  IF options ? 'settled' AND NOT options ? 'captured_at' THEN
    options := options - ARRAY(SELECT option FROM unnest('{sequence, loaded_at}'::text[]) option WHERE EXISTS (
      SELECT FROM scd._feeds() f, unnest(choices) choice WHERE feed = wanted AND split_part(choice, ' ', 1) = options -> option ->> 0));
  END IF;

  FOR rule IN SELECT * FROM scd._feeds() WHERE feed = wanted LOOP
    CONTINUE WHEN options ? rule.option OR CASE rule.option
      WHEN 'sequence' THEN whole_history OR options ? 'loaded_at'
      WHEN 'incremental_by' THEN options ? 'distribute_by' OR lower(options ->> 'on_missing') <> 'keep'
      WHEN 'captured_at' THEN whole_history AND options ? 'effective_at'
      WHEN 'deleted' THEN whole_history AND options ?| '{effective_until, effective_through}' ELSE whole_history END;
    chosen := (SELECT columns FROM unnest(rule.choices) WITH ORDINALITY c (choice, position),
                                   LATERAL (SELECT CASE choice WHEN 'landed' THEN ARRAY[landed] ELSE string_to_array(choice, ' ') END) s (columns)
               WHERE columns <@ names ORDER BY position LIMIT 1);
    IF chosen IS NULL THEN
      PERFORM scd._raise('42703', format('source %s lacks a column that feed %s needs for %s', source, wanted, rule.option),
                         format('It has none of: %s.', array_to_string(rule.choices, ', ')), rule.setting)
      WHERE rule.setting IS NOT NULL;
      CONTINUE;
    ELSIF rule.implies ->> 'on_missing' <> lower(options ->> 'on_missing') THEN
      PERFORM scd._raise('22023', format('feed %s cannot be combined with on_missing => %L', wanted, options ->> 'on_missing'),
                         'It lands changes, so a key that the table lacks may well exist.', 'Leave on_missing out.');
    END IF;
    options := rule.implies || options || jsonb_strip_nulls(jsonb_build_object(
      coalesce(rule.option, 'feed'), CASE rule.option WHEN 'sequence' THEN to_jsonb(chosen) ELSE to_jsonb(chosen[1]) END,
      'effective_at', CASE WHEN rule.option = 'captured_at' AND NOT options ? 'effective_at' THEN chosen[1] END));
    IF rule.implies ? 'unchanged' THEN
      options := jsonb_set(options, '{unchanged}', (rule.implies -> 'unchanged') || (options -> 'unchanged'));
    END IF;
  END LOOP;

  -- A column that is generated from the loader's own is the loader's too.
  RETURN options || jsonb_build_object('feed', wanted, 'exclude', ARRAY(
    SELECT jsonb_array_elements_text(options -> 'exclude')
    UNION SELECT prefix || '*' FROM scd._feeds() WHERE feed = wanted
    UNION SELECT attname::text FROM scd._feeds(), pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
          WHERE feed = wanted AND attrelid = source AND attgenerated <> '' AND pg_get_expr(adbin, adrelid) ~ ('\m' || prefix)
    ORDER BY 1));
END $$;

COMMENT ON FUNCTION scd._expand_feed IS 'Internal: a declaration with the options that its feed implies. An option that is given wins.';
