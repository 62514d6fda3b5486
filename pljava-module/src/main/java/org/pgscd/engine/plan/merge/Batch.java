package org.pgscd.engine.plan.merge;

import java.util.List;
import java.util.Optional;
import org.pgscd.engine.plan.source.Absences;
import org.pgscd.engine.plan.source.Comparison;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Takes from the source, in one statement, the rows of just those keys that may change something.
 * Each gets a _route: "append", "general", or one of the {@link SingleRows}. "Append" is only a
 * try: {@link Appends} finds the late rows among those, and hands their keys to the {@link
 * GeneralPath}.
 */
final class Batch {
  private final DimensionSql db;
  private final Source source;
  private final SourceRows rows;
  private final SingleRows singles;
  private final Comparison comparison;
  private final WorkTable table;
  private final boolean incremental;

  Batch(DimensionSql db, Source source, SourceRows rows) {
    this.db = db;
    this.source = source;
    this.rows = rows;
    singles = new SingleRows(db, source, rows);
    comparison = source.comparison();
    incremental = rows.table().mark() != null;
    table =
        db.workTable(
            "batch",
            rows.columns()
                .add(singles.columns())
                .add("_route", "text") // NULL in the one row that is no source row
                .add("_rows_read", "bigint")); // in that row
  }

  WorkTable table() {
    return table;
  }

  /** Fills the batch, and counts it. */
  List<Step> take() {
    return new Steps()
        .then(preferHashing())
        .then(compare())
        .then(source.afterComparing(table))
        .then(count());
  }

  /** The planner would sort wide rows that it takes for few, and shuns a hash for compound keys. */
  private Step preferHashing() {
    return new Step.Let(
        "Join keys by hash, unless one of its types can only be sorted.",
        db.sql(
                """
                SELECT set_config('enable_memoize', 'off', true) AS memoize, set_config('enable_mergejoin', (count(*) > 0)::text, true) AS mergejoin
                FROM pg_catalog.pg_operator WHERE oprname = '=' AND oprleft IN (${types}) AND oprright = oprleft AND NOT oprcanhash
                """)
            .with(
                "types",
                Sql.list(
                    db.dimension().key().stream()
                        .map(part -> Sql.literal(part.column().baseType()) + "::regtype")
                        .toList())));
  }

  private Step compare() {
    boolean skipsOldRows = competes().isPresent();
    return db.fill(
        "Compare the source with what is stored, and take the rows of each key that differs.",
        table,
        db.sql(
                """
                WITH source AS NOT MATERIALIZED (
                  ${rows}),
                ${fresh}
                differing AS MATERIALIZED (
                  SELECT ${differing} FROM ${compared} s
                  ${joins}
                  -- As equations, this test and the counts below make the planner expect few rows.
                  WHERE CASE WHEN s._problem IS NULL AND ${known} THEN 0 ELSE 1 END = 1),
                ${absences}
                repeated AS MATERIALIZED (
                  SELECT ${key}${times} FROM ${together} s WHERE ${many differ}${unbalanced} GROUP BY ${group} HAVING least(count(*), 2) = 2 UNION ALL
                  SELECT ${key}${times} FROM ${together} s WHERE EXISTS (TABLE differing) AND NOT ${many differ}${unbalanced} AND EXISTS (SELECT FROM differing l WHERE ${l is s})
                  GROUP BY ${group} HAVING least(count(*), 2) = 2),
                -- The keys that are judged with all of their rows, the known ones too.
                whole AS MATERIALIZED (
                  ${with companions}
                  UNION SELECT ${s.key} FROM ${compared} s JOIN (SELECT * FROM ${ledger} WHERE ${unusual}) l ON ${l is s}
                        WHERE ${needs full history}
                  ${fresh competitors}
                  ${returned})
                ${other keys}
                UNION ALL SELECT ${routed} FROM ${together} s WHERE EXISTS (TABLE whole) AND EXISTS (SELECT FROM whole l WHERE ${l is s})
                ${read before}
                UNION ALL SELECT ${total}
                """)
            .with("rows", rows.query())
            .with("fresh", incremental ? fresh() : "")
            .with("compared", incremental ? "fresh" : "source")
            .with("together", skipsOldRows ? "fresh" : "source")
            .with(
                "differing",
                Sql.list(
                    "s.*",
                    Sql.when(comparison.joinsStandingRow(), singles.ofCurrentRow()),
                    competes().map(condition -> condition + " AS _competes").orElse("")))
            .with("joins", comparison.joins())
            .with("known", comparison.known())
            .with("absences", source.absences(rows).map(Template::toString).orElse(""))
            // Past that, counting every key is cheaper than looking each one up.
            .with("many differ", "EXISTS (TABLE differing OFFSET 200000)")
            .when(
                "unbalanced",
                source.findsAbsences() || onlyCompetitors(),
                source.findsAbsences()
                    ? " AND NOT EXISTS (TABLE balanced)"
                    : " AND EXISTS (SELECT FROM ${compared} OFFSET (SELECT count(*) FROM differing))")
            .when(
                "times",
                comparison.companions() instanceof Comparison.Companions.AllUnlessOlder,
                ", min(_at) FILTER (WHERE _problem IS NULL) AS _oldest, max(_at) FILTER (WHERE _problem IS NULL) AS _newest")
            .with("with companions", keysWithCompanions())
            .with("unusual", LedgerSql.UNUSUAL)
            .with("needs full history", comparison.needsFullHistory())
            .with(
                "group",
                Sql.list(
                    db.term("key"),
                    Sql.when(onlyCompetitors(), Sql.list(source.competingBy(rows)))))
            .when(
                "fresh competitors",
                skipsOldRows,
                "UNION SELECT ${key} FROM differing WHERE _competes")
            .when("returned", incremental && source.findsAbsences(), "UNION TABLE returned")
            .with("other keys", otherKeys())
            .with("routed", routed())
            .when(
                "read before",
                skipsOldRows,
                """
                UNION ALL SELECT ${routed} FROM source s
                WHERE EXISTS (SELECT FROM differing WHERE _competes) AND NOT _fresh AND EXISTS (SELECT FROM differing l WHERE _competes AND ${l is s})
                """)
            .with(
                "total",
                table
                    .row()
                    .set(
                        "_rows_read",
                        source.findsAbsences()
                            ? "(SELECT _rows FROM totals)"
                            : "(SELECT count(*) FROM "
                                + (incremental ? "fresh" : "source")
                                + ")")));
  }

  private boolean onlyCompetitors() {
    return comparison.companions() instanceof Comparison.Companions.Competitors;
  }

  /** If the rows below a mark matter only to some fresh rows s, the condition for that. */
  private Optional<String> competes() {
    if (!incremental) {
      return Optional.empty();
    }
    if (comparison.companions() instanceof Comparison.Companions.Competitors competitors) {
      return Optional.of(competitors.competes());
    }
    return comparison.companions() instanceof Comparison.Companions.AllUnlessOlder older
        ? older.competes()
        : Optional.empty();
  }

  /** A full extract can be read again, and so in parallel. */
  private Template fresh() {
    return db.sql(
            source.findsAbsences()
                ? "fresh AS NOT MATERIALIZED (SELECT * FROM source WHERE _fresh),"
                : """
                fresh AS MATERIALIZED (
                  SELECT * FROM source WHERE _fresh
                  -- Adds no row. Marks newer than the statistics are taken for one row, which makes joins quadratic.
                  UNION ALL SELECT ${blank} FROM generate_series(1, 2000) WHERE (SELECT false)),
                """)
        .with("blank", rows.columns().row());
  }

  /** The repeated keys whose known rows matter. A FULL JOIN, since that is never a nested loop. */
  private Template keysWithCompanions() {
    String joins = "";
    String condition = "";
    if (comparison.companions() instanceof Comparison.Companions.AllUnlessOlder older) {
      joins = older.joins();
      condition =
          "(s._problem IS NULL AND s._at < r._newest AND " + older.known() + ") IS NOT TRUE";
    }

    return db.sql(
            """
            SELECT ${s.key} FROM differing s FULL JOIN repeated r ON ${r is s}
            ${joins}
            WHERE EXISTS (TABLE repeated) AND ${condition}
            """)
        .with("r is s", db.sameKey("r", "s"))
        .with("joins", joins)
        .with(
            "condition",
            Sql.all(
                "num_nulls(%s, %s) = 0"
                    .formatted(db.term("s.key"), Alias.work("r").values(db.dimension().key())),
                condition));
  }

  /** The differing rows of the keys that are not whole, with their routes. */
  private Template otherKeys() {
    boolean dropsOlder = comparison.companions() instanceof Comparison.Companions.AllUnlessOlder;
    Template taken =
        db.sql(
                "(SELECT s.*, true AS _only FROM differing s FULL JOIN ${set aside} l ON ${l is s} WHERE num_nulls(${l.key}) > 0)")
            .with(
                "set aside",
                dropsOlder ? db.text("(TABLE whole UNION SELECT ${key} FROM repeated)") : "whole");
    if (!onlyCompetitors()) {
      return withRoutes(source.findsAbsences() ? withAbsences(taken) : taken);
    }
    return db.sql(
            """
            , has_single_rows AS MATERIALIZED (
              ${sample})
            SELECT ${routed} FROM ${taken} s WHERE NOT EXISTS (TABLE has_single_rows)
            UNION ALL
            SELECT * FROM (
              ${with routes}) s WHERE EXISTS (TABLE has_single_rows)
            """)
        .with("sample", singles.sample("differing"))
        .with("routed", routed())
        .with("taken", taken)
        .with(
            "with routes",
            withRoutes(
                db.sql(
                    """
                    (SELECT s.*, l._rows = 1 AS _only
                     FROM differing s FULL JOIN (SELECT ${key}, count(*) AS _rows, bool_or(_whole) AS _whole
                                                 FROM (SELECT ${key}, true AS _whole FROM whole UNION ALL SELECT ${key}, false FROM differing) k
                                                 GROUP BY ${key}) l ON ${l is s}
                     WHERE num_nulls(s._kind) = 0 AND l._whole IS NOT TRUE)
                    """)));
  }

  private Template withAbsences(Template taken) {
    Columns columns = rows.columns().add(singles.facts());
    return db.sql(
            "(SELECT ${taken row}, _only FROM ${taken} s\n UNION ALL SELECT ${absence}, true FROM absent s)")
        .with("taken row", columns.row().from("s", columns))
        .with("taken", taken)
        .with(
            "absence",
            columns
                .row()
                .from("s", rows.columns())
                .from("s", "_table", "_address", "_current_from", "_current_number"));
  }

  private Template withRoutes(Template taken) {
    return singles.routed(
        comparison.joinsStandingRow()
            ? taken
            : db.sql("(SELECT s.*, ${facts}\n FROM ${taken} s\n ${current row})")
                .with("facts", singles.ofCurrentRow())
                .with("taken", taken)
                .with("current row", Appends.currentRow(db, "s._only")),
        table,
        mayAppend());
  }

  private Columns.Row routed() {
    return table
        .row()
        .from("s", rows.columns())
        .set("_route", "CASE WHEN " + mayAppend() + " THEN 'append' ELSE 'general' END");
  }

  private String mayAppend() {
    return Sql.all(db.text("s._problem IS NULL AND @short_cuts"), source.mayAppend());
  }

  private Step count() {
    return db.count(
        "Count the rows.",
        db.sql(
                """
                SELECT max(_rows_read) AS rows_read, count(*) FILTER (WHERE ${ending}) AS absent,
                       count(*) FILTER (WHERE _route IN ('open', 'change')) AS inserted, count(*) FILTER (WHERE _route IN ('change', 'close')) AS updated,
                       count(*) FILTER (WHERE _route = 'close') AS deleted, count(*) FILTER (WHERE _route = 'reload') AS reloaded,
                       count(*) FILTER (WHERE _route NOT IN ('append', 'general')) AS singles, count(*) FILTER (WHERE _route IN ('append', 'general')) AS not_singles
                FROM ${batch}
                """)
            .with("ending", Absences.ENDING)
            .with("batch", table),
        "rows_read",
        "absent",
        "inserted",
        "updated",
        "deleted",
        "reloaded",
        "singles",
        "not_singles");
  }
}
