-- In type 2 a change is seldom in one row: a version is closed and another is inserted, or an undo retires one and extends
-- its neighbour. So a key's rows before and after are laid on one timeline, and compared wherever one of them starts.
-- It has no search_path of its own, since a preview reads the source under the caller's.
CREATE OR REPLACE FUNCTION scd._summary(given text, run_id bigint, as_of timestamptz, force boolean, shown_keys int, with_rows boolean, path name[])
RETURNS SETOF text
LANGUAGE sql SET jit = off AS $$
  WITH layout AS MATERIALIZED (
    SELECT type, settled #>> '{service,valid_from}' AS valid_from, settled #>> '{service,valid_to}' AS valid_to,
           settled #>> '{service,current}' AS flag, settled ->> 'flag_yes' AS yes,
           (settled ->> 'open_end')::timestamp AS open_end, (settled ->> 'open_end')::timestamptz AS zoned_open_end,
           lower(settled ->> 'time_type') = 'timestamptz' AS zoned,
           (settled ->> 'end_gap_microseconds')::numeric / 1000000 AS gap,
           ARRAY(SELECT value FROM jsonb_each_text(settled -> 'service')) AS service
    FROM scd._lookup(given, path)),
  written AS MATERIALIZED (
    SELECT * FROM scd.preview(given, as_of, force) WITH ORDINALITY WHERE run_id IS NULL
    UNION ALL
    SELECT * FROM scd.changes(given, run_id) WITH ORDINALITY WHERE run_id IS NOT NULL),
  periods AS (
    SELECT key, ordinality, is_old, image, service, type, flag, yes, gap,
           CASE WHEN type = 1 THEN 0
                WHEN zoned THEN extract(epoch FROM (image ->> valid_from)::timestamptz)
                ELSE extract(epoch FROM (image ->> valid_from)::timestamp) END AS starts,
           CASE WHEN zoned THEN extract(epoch FROM (image ->> valid_to)::timestamptz)
                ELSE extract(epoch FROM (image ->> valid_to)::timestamp) END AS ends,
           CASE WHEN zoned THEN extract(epoch FROM zoned_open_end) ELSE extract(epoch FROM open_end) END AS open_end
    FROM layout, written, LATERAL (VALUES (true, old), (false, new)) side (is_old, image)
    WHERE image IS NOT NULL
    -- Keeps each time from being parsed again at each of its uses.
    OFFSET 0),
  images AS MATERIALIZED (
    SELECT key, ordinality, is_old, starts, image - service AS carried,
           (ends + gap <= starts) IS TRUE AS is_retired,
           CASE WHEN type = 1 THEN flag IS NULL OR image ->> flag = yes
                ELSE ends IS NULL OR ends >= open_end END IS TRUE AS is_open
    FROM periods),
  keys AS MATERIALIZED (
    SELECT key, min(ordinality) AS ordinality,
           CASE WHEN bool_or(is_open AND is_old) AND NOT bool_or(is_open AND NOT is_old) THEN 'ended'
                WHEN NOT bool_or(is_old) OR bool_or(is_open) AND NOT bool_or(is_open AND is_old) THEN 'new'
                ELSE 'changed' END AS kind
    FROM images GROUP BY key),
  timeline AS (
    SELECT key, starts,
           (max(ARRAY[to_jsonb(starts), carried]) FILTER (WHERE is_old) OVER so_far)[2] AS before,
           (max(ARRAY[to_jsonb(starts), carried]) FILTER (WHERE NOT is_old) OVER so_far)[2] AS after
    FROM images WHERE NOT is_retired
    WINDOW so_far AS (PARTITION BY key ORDER BY starts)),
  differences AS MATERIALIZED (
    SELECT DISTINCT ON (t.key, name) t.key, name, before -> name AS old, new
    FROM timeline t, jsonb_each(after) c (name, new)
    WHERE before <> after AND before -> name <> new
    ORDER BY t.key, name, starts DESC),
  shown AS MATERIALIZED (
    SELECT k.* FROM unnest('{changed,ended,new}'::text[]) wanted,
                    LATERAL (SELECT * FROM keys WHERE kind = wanted ORDER BY ordinality LIMIT shown_keys) k),
  shown_columns AS (
    SELECT key, json_object_agg(name, json_build_object('old', old, 'new', new) ORDER BY name) AS columns
    FROM differences WHERE key IN (SELECT key FROM shown) GROUP BY key),
  shown_values AS (
    SELECT DISTINCT ON (key) key, carried - ARRAY(SELECT jsonb_object_keys(key)) AS latest
    FROM images WHERE key IN (SELECT key FROM shown) ORDER BY key, is_retired, is_old, starts DESC)
  SELECT document FROM (
    SELECT 0, json_build_object(
      'keys', (SELECT json_build_object('new', count(*) FILTER (WHERE kind = 'new'),
                                        'changed', count(*) FILTER (WHERE kind = 'changed'),
                                        'ended', count(*) FILTER (WHERE kind = 'ended')) FROM keys),
      'actions', (SELECT json_build_object('insert', count(*) FILTER (WHERE action = 'insert'),
                                           'update', count(*) FILTER (WHERE action = 'update'),
                                           'delete', count(*) FILTER (WHERE action = 'delete')) FROM written),
      'columns', (SELECT coalesce(json_object_agg(name, count ORDER BY count DESC, name), '{}')
                  FROM (SELECT name, count(*) FROM differences GROUP BY name) counted),
      'first', (SELECT coalesce(json_agg(json_build_object('key', key, 'kind', kind, 'values', latest,
                                                           'columns', coalesce(columns, '{}'))
                                         ORDER BY kind, ordinality), '[]')
                FROM shown JOIN shown_values USING (key) LEFT JOIN shown_columns USING (key)))::text
    UNION ALL
    SELECT ordinality, json_build_object('action', action, 'key', key, 'changed', changed, 'old', old, 'new', new)::text
    FROM written WHERE with_rows) listed (position, document)
  ORDER BY position
$$;
COMMENT ON FUNCTION scd._summary IS 'Internal: sums up by key what a run wrote or, with no run, what a merge would write. JSON for each row may follow.';
