ALTER TABLE scd._all_links
  ADD early_facts text CHECK (early_facts IN ('first', 'unknown')),
  -- What holds while early_facts is not given. A link from before release 4 keeps its results.
  ADD usual_early_facts text NOT NULL DEFAULT 'unknown',
  -- Who owned the two tables when the link was last checked. Another role's table of either name is not meant.
  ADD fact_owner name,
  ADD dimension_owner name,
  -- A job may still call the fact table by one of these.
  ADD former_names text[] NOT NULL DEFAULT '{}',
  -- The name of an empty statistics object on the fact table, which follows it through a rename and a dump.
  ADD marker name NOT NULL DEFAULT '_scd_link_' || replace(gen_random_uuid()::text, '-', ''),
  -- The table and the partitions that seen_run holds for.
  ADD seen_tables oid[] NOT NULL DEFAULT '{}';
ALTER TABLE scd._all_links ALTER usual_early_facts SET DEFAULT 'first';

ALTER TABLE scd._all_steps ADD pid int DEFAULT pg_backend_pid(), ADD alive_at timestamptz;

-- The guards would skip the rows of other roles.
ALTER TABLE scd._all_links DISABLE TRIGGER USER;
ALTER TABLE scd._registry DISABLE TRIGGER USER;

UPDATE scd._all_links l
SET fact_owner = coalesce((SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = fact_oid AND home_oid = l.tableoid), linked_by),
    dimension_owner = coalesce((SELECT table_owner FROM scd._all_progress p WHERE p.dimension = l.dimension), linked_by);

UPDATE scd._registry
SET settled = settled - '{unknown_surrogate,unknown_key}'::text[] || jsonb_build_object('unknown_members', ARRAY(
  SELECT jsonb_object_agg(place - 1, value)
  FROM jsonb_array_elements(jsonb_build_array(settled -> 'unknown_surrogate') || (settled -> 'unknown_key')) WITH ORDINALITY part (value, place)
  HAVING settled ->> 'unknown_surrogate' IS NOT NULL));

-- A dimension whose shape is not known is declared again, and that replaces its views.
UPDATE scd._registry SET shape = NULL WHERE views;

ALTER TABLE scd._all_links ENABLE TRIGGER USER;
ALTER TABLE scd._registry ENABLE TRIGGER USER;

UPDATE scd._all_steps SET error = 'This error''s text is not kept, since it may quote a fact.' WHERE kind = 'fact' AND status = 'failed';
