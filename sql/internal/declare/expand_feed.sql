CREATE OR REPLACE FUNCTION scd._expand_feed(options jsonb, source regclass) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted text := lower(options ->> 'feed');
  names text[] := ARRAY(SELECT name FROM scd._columns(source));
  landed text := (SELECT min(name) FROM unnest(names) name
                  WHERE scd._sequence_of(source, name) IS NOT NULL AND lower(name) NOT IN (SELECT lower(jsonb_array_elements_text(options -> 'key')))
                  HAVING count(*) = 1);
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

  FOR rule IN SELECT * FROM scd._feeds() WHERE feed = wanted LOOP
    -- Airbyte's columns for change data capture are there or not as a whole.
    CONTINUE WHEN options ? rule.option OR rule.prefix = '_ab_cdc_' AND NOT EXISTS (SELECT FROM unnest(names) name WHERE name ^@ rule.prefix);
    CONTINUE WHEN CASE rule.option
      WHEN 'sequence' THEN options ? 'loaded_at' OR lower(options ->> 'on_missing') <> 'keep'
      WHEN 'loaded_at' THEN options ? 'sequence' OR options ->> 'effective_at' = ANY (rule.choices) OR options ->> 'on_missing' = 'withdraw'
      WHEN 'incremental_by' THEN options ? 'distribute_by' OR options ->> 'on_missing' <> 'keep' END;
    chosen := (SELECT columns FROM unnest(rule.choices) WITH ORDINALITY c (choice, position),
                                   LATERAL (SELECT CASE choice WHEN 'landed' THEN ARRAY[landed] ELSE string_to_array(choice, ' ') END) s (columns)
               WHERE columns <@ names ORDER BY position LIMIT 1);
    IF chosen IS NOT NULL THEN
      options := rule.implies || options
                 || jsonb_build_object(rule.option, CASE rule.option WHEN 'sequence' THEN to_jsonb(chosen) ELSE to_jsonb(chosen[1]) END);
    ELSIF rule.setting IS NOT NULL THEN
      PERFORM scd._raise('42703', format('source %s lacks a column that feed %s needs for %s', source, wanted, rule.option),
                         format('It has none of: %s.', array_to_string(rule.choices, ', ')), rule.setting);
    END IF;
  END LOOP;

  -- A column that is generated from the loader's own is the loader's too.
  RETURN options || jsonb_build_object('feed', wanted, 'exclude', coalesce(options -> 'exclude', '[]') || to_jsonb(ARRAY(
    SELECT prefix || '*' FROM scd._feeds() WHERE feed = wanted
    UNION SELECT attname::text FROM scd._feeds(), pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
          WHERE feed = wanted AND attrelid = source AND attgenerated <> '' AND pg_get_expr(adbin, adrelid) ~ ('\m' || prefix)
    ORDER BY 1)));
END $$;

COMMENT ON FUNCTION scd._expand_feed IS 'Internal: a declaration with the options that its feed implies. An option that is given wins.';
