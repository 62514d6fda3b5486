package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.plan.history.Derivation;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** Lists what is known of the argument key. It writes nothing, not even a work table. */
public record ObservationsPlan(DimensionSql db) {
  private static final String COLUMNS =
      "at timestamptz, kind text, \"values\" jsonb, run_id bigint, stands boolean, state text, replaced_by bigint, version text, valid_from timestamptz, place bigint";

  public Step steps() {
    Template listed =
        db.sql(
                """
                WITH known AS MATERIALIZED (
                  SELECT ${whole}, entry._retracted_by, entry._columns, entry._patch
                  FROM ${the key} CROSS JOIN LATERAL (SELECT ctid, * FROM ${ledger} entry WHERE ${entry is s} ${one key at a time}) entry
                  LEFT JOIN LATERAL (SELECT * FROM ${ledger} base WHERE ${is base} ${one key at a time}) base ON true
                  WHERE entry._kind ${is observation} OR entry._kind IN ('patch', 'erased')),
                observed AS (SELECT * FROM known WHERE _kind ${is observation} AND ${stands}),
                ${placement},
                counted AS (
                  SELECT _id, _effect, lead(${slot of _effect}) OVER w = ${slot of _effect} AS _replaced, lead(_run) OVER w AS _next_run
                  FROM placed WINDOW w AS (ORDER BY _effect, ${oldest first}))
                SELECT coalesce(_effect, _at)::timestamptz AS at, CASE _kind WHEN 'patch' THEN 'correction' WHEN 'erased' THEN 'erasure' ELSE _kind END AS kind,
                       CASE _kind WHEN 'live' THEN ${values} WHEN 'patch' THEN jsonb_build_object(_columns[1], _patch[2]) WHEN 'erased' THEN to_jsonb(_columns) END AS "values",
                       _run AS run_id, state IS NULL AS stands, state, coalesce(_retracted_by, CASE WHEN _replaced THEN _next_run END) AS replaced_by,
                       shown.version, shown.valid_from, _id AS place
                FROM known entry LEFT JOIN counted USING (_id),
                     LATERAL (SELECT CASE WHEN _retracted_by IS NOT NULL THEN 'retracted' WHEN _overruled IS NOT NULL THEN 'overruled by the table'
                                          WHEN _replaced OR _effect IS NULL AND _kind ${is observation} THEN 'replaced' END) judged (state)
                LEFT JOIN LATERAL (SELECT ${version} FROM ${dimension} d WHERE _kind = 'live' AND state IS NULL AND ${d is entry} AND ${d.version} AND ${d.from} <= _effect
                                   ORDER BY ${d.from} DESC LIMIT 1) shown ON true
                UNION ALL
                -- A first load does not record a key whose one row says all.
                SELECT ${history?${d.from}}${not history?@first_at}::timestamptz, 'live', ${row values}, nullif(@first_run, '')::bigint, true, NULL, NULL, ${version}, 0
                FROM ${the key}, LATERAL (SELECT * FROM ${dimension} d WHERE ${d is s} AND ${d.version} ${one key at a time}) d
                WHERE NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is s} ${one key at a time})
                """)
            .with("whole", db.ledger().whole())
            .with("is base", db.ledger().isBase("entry"))
            .with("placement", new Derivation(db).placement())
            .with(
                "values", values(Alias.named("entry"), each -> db.ledger().isSilent(each, "entry")))
            .with("row values", values(Alias.D, each -> "false"))
            .with(
                "version",
                db.text("${d.surrogate}::text AS version, ${d.from}::timestamptz AS valid_from"));
    return Step.of(
        db.location().enter(),
        db.let(
            "Find the first load.",
            "SELECT @=first_run, @=first_at FROM scd._begin_change(${label})"),
        db.location().leave(db.location().rows(listed, new Columns(COLUMNS.split(", ")))));
  }

  /** As JSON, less those that the row does not state. */
  private String values(Alias row, Function<Attribute, String> silent) {
    List<String> members = new ArrayList<>(List.of("'{}'::jsonb"));
    for (Attribute each : db.dimension().attributes()) {
      String member =
          "jsonb_build_object(" + Sql.literal(each.name()) + ", " + row.value(each) + ")";
      members.add(Sql.either(silent.apply(each), "'{}'", member));
    }
    return Sql.join(" || ", members);
  }
}
