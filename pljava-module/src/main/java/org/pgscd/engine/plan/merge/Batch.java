package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Takes from the source, in one statement, the rows of just those keys that may change something,
 * and gives each a route: one of the {@link Appends}, or "general".
 */
final class Batch {
  private final DimensionSql db;
  private final SourceRows source;
  private final KnownRows known;
  private final WorkTable table;

  Batch(DimensionSql db, SourceRows source) {
    this.db = db;
    this.source = source;
    known = new KnownRows(db);
    table =
        db.workTable(
            "batch",
            source
                .columns()
                .add(Appends.facts(db))
                .add("_route", "text") // NULL in the one row that is no source row
                .add("_rows_read", "bigint")); // in that row
  }

  WorkTable table() {
    return table;
  }

  /** Fills the batch, and counts it. */
  List<Step> take() {
    return new Steps().then(preferHashing()).then(compare()).then(count());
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
    SourceKind kind = db.kind();
    Appends appends = new Appends(db, source, table);
    boolean incremental = source.feed().mark() != null;
    String nulls = "num_nulls(" + db.term("l.key") + ") > 0";
    return db.fill(
        "Compare the source with what is stored, and take the rows of each key that differs.",
        table,
        db.sql(
                """
                WITH source AS NOT MATERIALIZED (
                  ${rows}),
                ${fresh}
                differing AS MATERIALIZED (
                  SELECT s.*${facts}${rivalled}
                  FROM ${compared} s
                  ${joins}
                  -- As equations, this test and the counts below make the planner expect few rows.
                  WHERE CASE WHEN s._problem IS NULL AND ${known}
                             THEN 0 ELSE 1 END = 1),
                ${presence}
                repeated AS MATERIALIZED (
                  SELECT ${key}${times} FROM ${together} s WHERE ${many differ}${unbalanced} GROUP BY ${key} HAVING least(count(*), 2) = 2 UNION ALL
                  SELECT ${key}${times} FROM ${together} s WHERE EXISTS (TABLE differing) AND NOT ${many differ}${unbalanced} AND EXISTS (SELECT FROM differing l WHERE ${l is s})
                  GROUP BY ${key} HAVING least(count(*), 2) = 2),
                -- The keys that have several rows, or a history that needs the general rules.
                whole AS MATERIALIZED (
                  ${with news}
                  UNION SELECT ${s.key} FROM ${compared} s JOIN (SELECT * FROM ${ledger} WHERE ${unusual}) l ON ${l is s}
                  WHERE ${casts}${more whole}),
                single AS (
                  ${single})
                ${routed}
                UNION ALL
                SELECT ${general} FROM ${together} s WHERE EXISTS (SELECT FROM whole) AND EXISTS (SELECT FROM whole l WHERE ${l is s})
                ${read before}
                UNION ALL SELECT ${total}
                """)
            .with("rows", source.query())
            // Past that, counting every key is cheaper than looking each one up.
            .with("many differ", "EXISTS (TABLE differing OFFSET 200000)")
            .when("unbalanced", kind.closes(), " AND NOT EXISTS (TABLE balanced)")
            .with("fresh", incremental ? fresh() : "")
            .with("compared", incremental ? "fresh" : "source")
            .with("together", rereadsRivalsOnly() ? "fresh" : "source")
            .with("facts", Sql.when(!known.joinsByVersion(), ", " + appends.currentRow()))
            .with(
                "rivalled",
                Sql.when(rereadsRivalsOnly(), ", " + known.meetsStored() + " AS _rivalled"))
            .when(
                "times",
                known.missesOlderRows(),
                ", min(_at) FILTER (WHERE _problem IS NULL) AS _oldest, max(_at) FILTER (WHERE _problem IS NULL) AS _newest")
            .with("with news", known.keysWithNews())
            .with("joins", known.joins())
            .with("known", known.isKnown())
            .with("presence", kind.closes() ? new Absences(db, source).tables() : "")
            .with("unusual", LedgerSql.UNUSUAL)
            .with("casts", known.casts())
            .with(
                "more whole",
                Sql.when(
                        rereadsRivalsOnly(),
                        "\n" + db.text("UNION SELECT ${key} FROM differing WHERE _rivalled"))
                    + Sql.when(incremental && kind.closes(), "\nUNION TABLE returned"))
            // A FULL JOIN is never a nested loop.
            .with(
                "single",
                single(
                    appends,
                    db.sql(
                            "SELECT s.* FROM differing s FULL JOIN ${others} l ON ${l is s} WHERE ${nulls}")
                        .with(
                            "others",
                            known.missesOlderRows()
                                ? db.text("(TABLE whole UNION SELECT ${key} FROM repeated)")
                                : "whole")
                        .with("nulls", nulls)))
            .with("routed", appends.routed())
            .with("general", table.row().from("s", source.columns()).set("_route", "'general'"))
            .when(
                "read before",
                rereadsRivalsOnly(),
                """
                UNION ALL
                SELECT ${general} FROM source s
                WHERE EXISTS (SELECT FROM differing WHERE _rivalled) AND NOT _fresh AND EXISTS (SELECT FROM differing l WHERE _rivalled AND ${l is s})
                """)
            .with(
                "total",
                table
                    .row()
                    .set(
                        "_rows_read",
                        kind.closes()
                            ? "(SELECT _rows FROM totals)"
                            : "(SELECT count(*) FROM "
                                + (incremental ? "fresh" : "source")
                                + ")")));
  }

  /** A full extract can be read again, and so in parallel. */
  private Template fresh() {
    return db.sql(
            db.kind().closes()
                ? "fresh AS NOT MATERIALIZED (SELECT * FROM source WHERE _fresh),"
                : """
            fresh AS MATERIALIZED (
              SELECT * FROM source WHERE _fresh
              -- Adds no row. Marks newer than the statistics are taken for one row, which makes joins quadratic.
              UNION ALL SELECT ${blank} FROM generate_series(1, 2000) WHERE (SELECT false)),
            """)
        .with("blank", source.columns().row());
  }

  /**
   * Whether rows below the mark matter only where a fresh row has their key and time. With other
   * kinds of source, a key's rows are judged together whenever they came.
   */
  private boolean rereadsRivalsOnly() {
    return source.feed().mark() != null && known.joinsByVersion() && !db.kind().replays();
  }

  /** The keys with one row, which may be an absence, each with the facts of its current row. */
  private String single(Appends appends, Template rows) {
    if (!known.joinsByVersion()) {
      return Sql.unionAll(List.of(rows, Sql.when(db.kind().closes(), "TABLE absent")));
    }
    return db.sql(
            """
            SELECT s.*, ${facts}
            FROM (${rows}) s
            LEFT JOIN LATERAL (SELECT tableoid, ctid, * FROM ${dimension} d WHERE ${d is s} AND ${d.current} LIMIT 1) d ON true
            """)
        .with("facts", appends.currentRow())
        .with("rows", rows)
        .toString();
  }

  private Step count() {
    return db.count(
        "Count the routes.",
        db.sql(
                """
                SELECT max(_rows_read) AS rows_read, count(*) FILTER (WHERE ${ending}) AS absent,
                       count(*) FILTER (WHERE _route IN ('new', 'change')) AS inserted, count(*) FILTER (WHERE _route IN ('change', 'end')) AS updated,
                       count(*) FILTER (WHERE _route = 'end') AS deleted, count(*) FILTER (WHERE _route = 'reload') AS reloaded,
                       count(*) FILTER (WHERE _route <> 'general') AS appended, count(*) FILTER (WHERE _route = 'general') AS general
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
        "appended",
        "general");
  }

  /** Gives the rows of erased keys the values that those keys have now. */
  Step maskErased() {
    Erasure erasure = new Erasure(db);
    List<String> assignments = new ArrayList<>();
    db.dimension()
        .attributes()
        .forEach(
            attribute ->
                assignments.add(
                    Alias.BARE.value(attribute) + " = " + erasure.masked(attribute, Alias.S)));
    assignments.add(
        db.options().limits().rejects()
            ? "_source_row = " + erasure.maskedSourceRow("s._source_row", "l._columns")
            : "_route = s._route");
    return Step.when(
        "@erased",
        db.run(
            "Blank what was erased, although the source sends it again.",
            db.sql(
                    "UPDATE ${batch} s SET ${assignments}\nFROM ${ledger} l WHERE ${l is s} AND l._kind = 'erased' AND s._kind <> 'absent'")
                .with("batch", table)
                .with("assignments", Sql.list(assignments))));
  }

  /** The keys on the general route, as {@link KeyHistories#gather} takes them. */
  Template keys() {
    return db.sql(
            """
            SELECT ${key}, min(_at) AS _first, max(_at) AS _last${position}
            FROM ${batch} WHERE _route = 'general' AND num_nulls(${key}) = 0 GROUP BY ${key}
            """)
        .with("batch", table)
        .when(
            "position",
            db.kind().sequenced(),
            ", (array_agg(_sequence1 ORDER BY _sequence1))[1] AS _lowest");
  }

  /** Its rows that meet a condition, as {@link Arrivals#columns}. */
  Template arrivals(String condition) {
    return db.sql("SELECT ${row} FROM ${batch} s WHERE ${condition}")
        .with("row", Arrivals.of(db, source.columns()))
        .with("batch", table)
        .with("condition", Sql.likely("s._route = 'general' AND " + condition));
  }

  /** The good rows on the general route, less those that others of the same run make pointless. */
  Template arrivals() {
    Template good = arrivals("s._problem IS NULL");
    SourceKind kind = db.kind();
    boolean lastAlone = kind.timing() == SourceKind.Timing.RUN_IN_SEQUENCE && !kind.inherits();
    if (!lastAlone && !(db.ledger().keepsEndsOnly() && kind.dated())) {
      return good;
    }
    return db.sql(
            """
            SELECT ${columns}
            FROM (SELECT *, lead(true) OVER w IS NULL${first} AS _needed FROM (
                    ${good}) s
                  WINDOW w AS (PARTITION BY ${key}${of each kind} ORDER BY ${order})) s
            WHERE _needed
            """)
        .with("columns", Sql.list(Arrivals.columns(db).names()))
        .when(
            "first",
            !lastAlone && !db.dimension().observed().isEmpty(),
            " OR lag(true) OVER w IS NULL")
        // A deletion supplies no values, so a type 1 key needs its last live row too.
        .when("of each kind", lastAlone && !db.dimension().history(), ", _kind")
        .with("good", good)
        .with("order", kind.sequenced() ? db.ledger().order("", "") : "_at");
  }
}
