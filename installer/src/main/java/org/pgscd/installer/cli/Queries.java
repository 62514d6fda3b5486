package org.pgscd.installer.cli;

/** The commands that are one {@link Query}. */
final class Queries {
  private Queries() {}

  static final Query STATUS =
      new Query(
          "Reading the status",
          """
          SELECT "check" IS NOT TRUE OR json_array_length(s -> 'problems') = 0 AS ok, version, host,
                 s -> 'dimensions' AS dimensions, s -> 'facts' AS facts, s -> 'problems' AS problems,
                 json_build_array(
                   format('pgscd %s on the %s host', version, host),
                   CASE WHEN json_array_length(s -> 'dimensions') = 0 AND names IS NULL THEN 'No dimension is declared.' END,
                   (SELECT json_agg(json_build_object(
                      'dimension', d -> 'dimension', 'type', d -> 'type', 'owner', d -> 'owner',
                      'last_success', CASE WHEN d ->> 'failing' IS NULL THEN 'hidden' ELSE coalesce(d ->> 'age' || ' ago', 'none') END,
                      'rows_read', d -> 'rows_read', 'inserted', d -> 'inserted', 'updated', d -> 'updated', 'deleted', d -> 'deleted', 'rejected', d -> 'rejected',
                      'jobs', CASE WHEN d ->> 'jobs' IS NULL THEN 'not seen'
                                   ELSE (SELECT string_agg(job ->> 'schedule', ', ') FROM json_array_elements(d -> 'jobs') job) END))
                    FROM json_array_elements(s -> 'dimensions') d),
                   (SELECT json_agg(f.*) FROM json_to_recordset(s -> 'facts') f (fact text, links int, last_refresh text, status text, written bigint)),
                   (SELECT string_agg(concat_ws(' ', p ->> 'dimension', p ->> 'problem'), E'\\n\\n') FROM json_array_elements(s -> 'problems') p),
                   (SELECT string_agg(format(E'%s has recovered from its last error at %s:\\n%s', d ->> 'dimension', d ->> 'last_error_at', d ->> 'last_error'), E'\\n\\n')
                    FROM json_array_elements(s -> 'dimensions') d WHERE d ->> 'recovered' = 'true')) AS text
          FROM given, scd.installation,
               scd._status(coalesce(names, '{}'), regexp_replace(max_age, '[dhms]', '\\& ', 'g')::interval, current_schemas(true)) s
          """);

  static final Query RUNS =
      new Query(
          "Reading the runs",
          """
          SELECT true AS ok, coalesce(json_agg(r.*), '[]') AS runs,
                 json_build_array(coalesce(json_agg(shown.*), '"This role sees no runs."')) AS text
          FROM given, scd._runs(coalesce(seen_dimensions, '{}'), coalesce(run_limit, 20), current_schemas(true)) r,
               LATERAL (SELECT run_id, dimension, operation, status, regexp_replace(started_at, '[.][0-9]+', '') AS started_at,
                               rows_read, inserted, updated, deleted, rejected,
                               coalesce(split_part(error, chr(10), 1), 'undone by run ' || undone_by, note,
                                        CASE WHEN NOT in_journal THEN 'not in the journal' END) AS note) shown
          """);

  static final Query WHY =
      new Query(
          "Reading the key",
          """
          SELECT true AS ok, (SELECT r.dimension FROM given, scd._lookup(given.dimension, current_schemas(true)) r),
                 coalesce(json_agg(o.*), '[]') AS observations,
                 json_build_array(coalesce(json_agg(shown.*), '"Nothing is known of that key."')) AS text
          FROM given, scd.observations(dimension, key) o,
               LATERAL (SELECT at::text, kind, "values"::text, run_id AS run, note,
                               CASE WHEN NOT stands THEN state || coalesce(' by run ' || replaced_by, '')
                                    ELSE 'version ' || coalesce(version, 'from ' || valid_from) END AS outcome) shown
          """);

  static final Query UNDO =
      new Query(
          "Undoing",
          """
          SELECT true AS ok, run AS undone, runs -> -1 AS run, runs,
                 json_build_array(runs, CASE WHEN through IS NULL THEN format('Run %s is', run) ELSE format('The merges from run %s through %s are', run, through) END
                   || ' undone. Repair the source before the next merge. Facts follow at the next refresh or scd.assign_keys.') AS text
          FROM given, LATERAL (
            SELECT json_agg(r.*) AS runs
            FROM (SELECT run_id, u.dimension, inserted, updated, deleted, round(extract(epoch FROM elapsed), 3) AS seconds
                  FROM scd.undo(given.dimension, run, remove, through) u) r) undone
          """);

  static final Query ERASE =
      new Query(
          "Erasing",
          """
          SELECT true AS ok, r.dimension, written,
                 json_build_array(format(E'Rows of %s written: %s\\n', r.dimension, written)
                   || CASE WHEN written = 0 THEN 'It has no row of that key, or the values were blank already. Rows that come later with that key are blanked too.'
                           ELSE 'The values are still in the source, in dead rows until a vacuum, in WAL and in backups.' END) AS text
          FROM given g, scd._lookup(g.dimension, current_schemas(true)) r, scd.erase(g.dimension, g.key, g.columns, g.replacement) written
          """);

  static final Query VALIDATE =
      new Query(
          "Validating",
          """
          SELECT problems IS NULL AS ok, labels AS dimensions, coalesce(problems, '[]') AS problems,
                 json_build_array(coalesce(problems, to_json('Consistent: ' || array_to_string(labels, ', ')))) AS text
          FROM given,
               LATERAL (SELECT array_agg(r.dimension) FROM unnest(dimensions) name, scd._lookup(name, current_schemas(true)) r) l (labels),
               LATERAL (SELECT json_agg(found.*) FROM (
                 SELECT label AS dimension, v.* FROM unnest(dimensions, labels) d (name, label), scd.validate(name) v) found) p (problems)
          """);

  static final Query EXPLAIN =
      new Query(
          "Planning",
          """
          SELECT true AS ok, json_object_agg(r.dimension, plan) AS plans, json_agg(plan) AS text
          FROM given, unnest(dimensions) name, scd._lookup(name, current_schemas(true)) r, scd.explain(name) plan
          """);
}
