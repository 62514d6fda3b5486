package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Places new observations whose time depends on what came before: rule 8's absences and returns,
 * rule 9's resumptions, and soft deletes with no loaded_at. It adds them to the history.
 */
record Arrivals(DimensionSql db, KeyHistories histories) {
  /** A new observation, at the time that it states. */
  static Columns columns(DimensionSql db) {
    return db.ledger()
        .observation()
        .add("_owner", db.term("time")) // the start of a row that it is known to belong to
        .addIf(db.kind().placesArrivals(), "_run_at", db.term("time")); // the time of its run
  }

  /** A source row s of this run as one. Only a live row has values, but each has its scope. */
  static Columns.Row of(DimensionSql db, Columns sourceRow) {
    Columns.Row row =
        columns(db)
            .row()
            .from("s", sourceRow)
            .set("_stated_at", "s._at")
            .set("_run", db.text("@run::bigint"))
            .setIfThere("_run_at", db.term("run_at"));
    return db.options().deletes() ? blankUnless("s._kind = 'live'", row, "s", db) : row;
  }

  static Columns.Row blankUnless(String condition, Columns.Row row, String alias, DimensionSql db) {
    for (Attribute attribute : db.dimension().attributes()) {
      if (!db.dimension().scope().contains(attribute)) {
        row.set(
            Alias.BARE.value(attribute),
            "CASE WHEN " + condition + " THEN " + Alias.work(alias).value(attribute) + " END");
      }
    }
    return row.setIfThere(
        "_unstated", "CASE WHEN " + condition + " THEN " + alias + "._unstated END");
  }

  /**
   * For each key, the observations that count so far as "prior", and the last of them as "last".
   */
  private Template prior(String which) {
    Timeline timeline = new Timeline(db, histories.candidate());
    Pipeline resolved = timeline.resolved();
    return db.sql(
            """
            candidate AS (
              ${stored}),
            ${resolved},
            prior AS (SELECT * FROM ${last stage} WHERE _fate IS NULL),
            last AS (
              SELECT * FROM (SELECT *, max(_at) FILTER (WHERE _kind = 'live') OVER (PARTITION BY ${key}) AS _live_at FROM prior) s
              WHERE _next_at IS NULL)
            """)
        .with("stored", histories.observations(which))
        .with("resolved", resolved)
        .with("last stage", resolved.last());
  }

  /**
   * Marks as stale, in a table of rows, those that meet a condition and would rewrite their key's
   * past.
   */
  Step markStale(WorkTable rows, String condition) {
    LedgerSql ledger = db.ledger();
    List<String> same = new ArrayList<>();
    for (Attribute attribute : db.dimension().withRole(Role.TRACK)) {
      String unfilled =
          ledger.isIn(attribute, "l._lacks")
              + " AND num_nulls("
              + Alias.L.value(attribute)
              + ") = 1";
      same.add(
          Sql.any(
              ledger.sameWhereStated(Alias.S, Alias.L, List.of(attribute)),
              Sql.when(attribute.carried().late(), unfilled)));
    }
    return db.run(
        "Mark stale times: a key's newest row has new values, but is no later than its last observation.",
        db.sql(
                """
                WITH ${prior},
                newest AS (SELECT DISTINCT ON (${key}) * FROM ${rows} s WHERE ${condition} ORDER BY ${key}, _at DESC NULLS LAST, _kind),
                stale AS MATERIALIZED (
                  SELECT ${s.key}, s._at FROM newest s JOIN last l ON ${l is s}
                  WHERE s._kind = 'live' AND s._problem IS NULL AND l._kind ${is live} AND s._at <= l._at AND NOT (${same}) AND NOT (${moves}))
                UPDATE ${rows} s SET _problem = ${problem}
                FROM stale l WHERE ${l is s} AND l._at = s._at AND s._kind = 'live' AND ${condition}
                """)
            .with("prior", prior("s._withdrawn IS NULL"))
            .with("rows", rows)
            .with("condition", db.text(condition))
            .with("same", Sql.all(same))
            .with("moves", moves("s"))
            .with("problem", BadRow.STALE.literal()));
  }

  /**
   * Whether a row is its key's last observation l in another scope, with a time that has not moved.
   */
  private String moves(String row) {
    return !db.kind().scoped()
        ? "false"
        : db.sql("l._kind ${is live} AND ${row}._at >= l._stated_at AND ${scope} <> ${l.scope}")
            .with("row", row)
            .with("scope", db.scope(Alias.work(row)))
            .with("l.scope", db.scope(Alias.L))
            .toString();
  }

  /** Adds the rows of a query, which has the {@link #columns}, to the history at their places. */
  Step place(Object arrivals) {
    return place(arrivals, "");
  }

  /** The same, where an absence n ends its key's last observation l only if a condition holds. */
  Step place(Object arrivals, Object ends) {
    SourceKind kind = db.kind();
    List<Object> parts = new ArrayList<>();
    String rows = kind.reopens() ? rowsBesidePresence() : "source";
    if (kind.timing() == SourceKind.Timing.SOFT_AT_RUN) {
      parts.add(softDeletes(rows));
    } else {
      parts.add("SELECT * FROM " + rows + " n");
    }
    parts.add(Sql.when(kind.reopens(), "TABLE presence"));
    parts.add(kind.restates() ? new Restatements(db, histories).resumptions("source") : "");
    parts.add(kind.restates() && kind.scoped() ? new Restatements(db, histories).lackingNow() : "");
    return add(
        "s._withdrawn IS NULL",
        db.sql("source AS (\n  ${arrivals}),\n${presence}")
            .with("arrivals", arrivals)
            .with("presence", kind.reopens() ? presence(ends) : ""),
        Sql.unionAll(parts));
  }

  /** Adds to the history what later extracts confirmed of an extract that is being undone. */
  Step resume() {
    return add(
        "s._origin <> 'arrived'",
        "",
        new Restatements(db, histories).resumptions("(" + histories.arrived() + ")"));
  }

  private Step add(String counting, Object tables, Object placed) {
    return db.run(
        "Place the new observations against those that came before.",
        db.sql(
                """
                WITH ${prior},
                ${tables}
                placed AS (
                  ${placed})
                INSERT INTO ${history} SELECT ${row} FROM placed s
                """)
            .with("prior", prior(counting))
            .with("tables", tables)
            .with("placed", placed)
            .with("history", histories.table())
            .with(
                "row", histories.table().row().from("s", columns(db)).set("_origin", "'arrived'")));
  }

  private Columns.Row like(String alias) {
    return columns(db).row().from(alias, columns(db));
  }

  /**
   * The time of n's run, or just after an observation that lies ahead. One that a run placed itself
   * is replaced instead, which is how a retry corrects it.
   */
  private Template after(String alias) {
    return db.sql(
            """
            CASE WHEN ${o}._at < n._run_at THEN n._run_at
                 WHEN ${o}._kind = 'absent' OR ${o}._at <> ${o}._stated_at THEN ${o}._at
                 ELSE ${slot} + ${step} END
            """)
        .with("o", alias)
        .with("slot", db.periods().slot(alias + "._at"));
  }

  /** Rule 8: who exists in a full extract whose rows have times of their own. */
  private Template presence(Object ends) {
    Columns.Row absent =
        like("n")
            .set("_at", after("l"))
            .set("_stated_at", after("l"))
            .set("_kind", "'absent'::text");
    db.ledger().order().forEach(column -> absent.set(column.name(), "NULL::" + column.baseType()));
    return db.sql(
            """
            newest AS (SELECT DISTINCT ON (${key}) * FROM source ORDER BY ${key}, _at DESC${loaded}, _kind),
            presence AS (
              SELECT ${absent}
              FROM newest n JOIN last l ON ${l is n}
              WHERE n._kind = 'absent' AND l._kind ${is live}${ends} OR n._kind = 'deleted' AND l._kind = 'reopened' AND n._at <= l._at AND NOT ${older}
              UNION ALL
              SELECT ${reopened}
              FROM newest n JOIN last l ON ${l is n}
              WHERE n._kind = 'live' AND n._at <= l._at AND (${has ended} OR (l._kind = 'reopened' OR ${moves}) AND NOT ${older})),
            """)
        .when("loaded", db.kind().ordered(), ", _loaded_at DESC NULLS LAST")
        .with("ends", ends.toString().isEmpty() ? "" : " AND " + ends)
        .with("absent", absent)
        .with("moves", moves("n"))
        // With no loaded_at, only an extract can show that a deletion's time was taken back.
        .with(
            "has ended",
            db.kind().timing() == SourceKind.Timing.STATED_OR_DELETED_AT && !db.kind().ordered()
                ? db.text("l._kind ${is deletion}")
                : "l._kind = 'absent'")
        .with(
            "reopened",
            like("n")
                .set(
                    "_at",
                    "CASE WHEN l._kind = 'reopened' AND NOT ("
                        + moves("n")
                        + ") THEN l._at ELSE\n"
                        + after("l")
                        + " END")
                .set("_kind", "'reopened'"))
        .with("l is n", db.sameKey("l", "n"))
        .with("older", "(n._at = l._stated_at AND " + db.ledger().after("l", "n") + ")");
  }

  /**
   * With nothing to order the two, a returning row must not replace what was true before it left.
   * Nor must one that has moved to another scope.
   */
  private String rowsBesidePresence() {
    return db.sql("(SELECT * FROM source s WHERE _kind <> 'absent'${unless stale}${unless moved})")
        .with("p is s", db.sameKey("p", "s"))
        .with("scope", db.scope(Alias.S))
        .with("l.scope", db.scope(Alias.L))
        .when(
            "unless moved",
            db.kind().ordered() && db.kind().scoped(),
            """
             AND NOT EXISTS (
              SELECT FROM presence p, prior l
              WHERE ${p is s} AND ${l is s} AND p._kind = 'reopened' AND p._stated_at = s._at AND s._kind = 'live'
                AND l._kind = 'live' AND l._stated_at = s._at AND ${l.scope} <> ${scope})
            """)
        .when(
            "unless stale",
            !db.kind().ordered(),
            """
             AND NOT EXISTS (
               SELECT FROM presence p, last l
               WHERE ${p is s} AND ${l is s} AND p._kind = 'reopened' AND p._stated_at = s._at AND s._kind = 'live' AND p._stated_at <= l._live_at)
            """)
        .toString();
  }

  /**
   * With no loaded_at, the stored observations that state one time form a chain of live rows and
   * deletions. A row like the chain's last replaces it; one unlike it follows at the run's time.
   */
  private Template softDeletes(String rows) {
    Template at =
        db.sql(
                """
                CASE WHEN chain._at IS NULL AND n._paired AND n._kind = 'deleted' THEN
                       ${after its row}
                     WHEN chain._at IS NULL THEN n._at
                     WHEN n._kind = chain._kind THEN chain._at
                     WHEN n._kind = 'deleted' OR NOT n._paired AND chain._at >= l._at THEN
                       ${after chain}
                     ELSE coalesce(chain._live_at, CASE WHEN NOT n._paired THEN n._at END) END
                """)
            .with("after its row", after("n"))
            .with("after chain", after("chain"));
    return db.sql(
            """
            SELECT * FROM (
              SELECT ${row}
              FROM (SELECT *, count(*) OVER (PARTITION BY ${key}, _at) > 1 AS _paired FROM ${rows} n) n
              LEFT JOIN last l ON ${l is n}
              LEFT JOIN (SELECT DISTINCT ON (${key}, _stated_at) ${key}, _stated_at, _at, _kind,
                                max(_at) FILTER (WHERE _kind = 'live') OVER (PARTITION BY ${key}, _stated_at) AS _live_at
                         FROM ${resolved} WHERE _kind IN ('live', 'deleted') AND _fate IS DISTINCT FROM 'lost'
                         ORDER BY ${key}, _stated_at, _at DESC, _run DESC NULLS LAST) chain
                     ON ${chain is n} AND chain._stated_at = n._at) n
            WHERE _at IS NOT NULL
            """)
        .with("row", like("n").set("_at", at))
        .with("rows", rows)
        .with("resolved", new Timeline(db, histories.candidate()).resolved().last())
        .with("l is n", db.sameKey("l", "n"))
        .with("chain is n", db.sameKey("chain", "n"));
  }
}
