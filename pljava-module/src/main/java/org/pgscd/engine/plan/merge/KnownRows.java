package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * Rule 6: tells the source rows s that say nothing new. It may miss some, and never errs the other
 * way.
 */
record KnownRows(DimensionSql db, boolean joinsByVersion) {
  /** Half of PostgreSQL's 1664 columns in a row of a query, less those that a merge adds. */
  private static final int MAX_HASHED_COLUMNS = 790;

  /**
   * Row d is of the version that row s would belong to, unless the key's standing row must be met.
   */
  KnownRows(DimensionSql db) {
    this(db, db.kind().dated() && !db.kind().closes());
  }

  /** Whether the rows that are not their key's newest need a test of their own. */
  boolean missesOlderRows() {
    return db.kind().dated()
        && !db.kind().sequenced()
        && (db.kind().closes() || db.ledger().keepsEndsOnly());
  }

  /**
   * The keys in "repeated" with a row that differs, and is the newest or says something new. A FULL
   * JOIN, since that is never a nested loop.
   */
  Template keysWithNews() {
    KnownRows byVersion = new KnownRows(db, true);
    // Such a type 1 key shows nothing of a row between its first and its last.
    boolean forgets = db.ledger().keepsEndsOnly();
    return db.sql(
            """
            SELECT ${s.key} FROM differing s FULL JOIN repeated r ON ${r is s}
            ${joins}
            WHERE EXISTS (TABLE repeated) AND num_nulls(${s.key}, ${r.key}) = 0${unless known}
            """)
        .with("r is s", db.sameKey("r", "s"))
        .with("r.key", Alias.work("r").values(db.dimension().key()))
        .with("joins", missesOlderRows() && !forgets ? byVersion.joins() : "")
        .with(
            "known",
            forgets
                ? db.dimension().observed().isEmpty() ? "true" : "s._at > r._oldest"
                : byVersion.isKnown())
        .when(
            "unless known",
            missesOlderRows(),
            " AND (s._problem IS NULL AND s._at < r._newest AND ${known}) IS NOT TRUE");
  }

  /** Whether row d is what the dimension says of its key at the run's time. */
  String standing() {
    if (!db.kind().restates()) {
      return db.term("d.current");
    }
    return db.text(
        !db.dimension().history()
            ? "${d.member} AND (@backfill OR ${d.current})"
            : """
              CASE WHEN NOT @backfill THEN ${d.current}
                   ELSE ${d.version} AND ${d.from} <= ${run_at} AND coalesce(${d.end} > ${run_at}, true)
                        AND NOT EXISTS (SELECT FROM ${ledger} l
                                        WHERE ${l is d} AND l._at > ${run_at} AND l._opens AND l._version_from = ${d.from}) END
              """);
  }

  /** Joins row s to the entry l that it may repeat, and to a row d. */
  String joins() {
    SourceKind kind = db.kind();
    List<String> joins = new ArrayList<>();
    if (kind.dated() || kind.sequenced()) {
      joins.add(
          join(
              "ledger",
              "l",
              db.term("l is s"),
              Sql.when(kind.dated(), "l._at = s._at AND l._stated_at IS NULL"),
              "l._kind = s._kind",
              db.ledger().sameOrder("l", "s")));
    }
    joins.add(
        join(
            "dimension",
            "d",
            db.term("d is s"),
            joinsByVersion()
                ? db.text("${d.version} AND ${d.from} = coalesce(l._version_from, s._at)")
                : standing()));
    if (opensLater()) {
      joins.add(join("ledger", "o", db.sameKey("o", "s"), "o._opens AND o._version_from = s._at"));
    }
    return String.join("\n", joins);
  }

  /** Looks very wide rows up one by one, since two of them do not fit in an entry of a hash. */
  private String join(String table, String alias, String... conditions) {
    return db.sql(
            db.dimension().attributes().size() > MAX_HASHED_COLUMNS
                ? "LEFT JOIN LATERAL (SELECT tableoid, ctid, * FROM ${table} ${alias} WHERE ${on} ${one key at a time}) ${alias} ON true"
                : "LEFT JOIN ${table} ${alias} ON ${on}")
        .with("table", db.term(table))
        .with("alias", alias)
        .with("on", Sql.all(conditions))
        .toString();
  }

  /** Whether a row that starts at a time may yet have been first observed later in that slot. */
  private boolean opensLater() {
    return db.kind().dated() && db.periods().coarse() && !db.kind().ordered();
  }

  /** Whether something is stored for row s's key and time. */
  String meetsStored() {
    return "(l.ctid IS NOT NULL OR d.ctid IS NOT NULL)";
  }

  String isKnown() {
    SourceKind kind = db.kind();
    if (kind.dated()) {
      return atItsTime();
    } else if (kind.sequenced()) {
      return "l.ctid IS NOT NULL";
    }
    // What a row leaves unstated is kept too, and only the key's last entry has that.
    return kind.inherits() ? "false" : Sql.all(atRunTime(), unlessHidden());
  }

  /** A row shows how its slot ended, and a backfill may meet something else within that slot. */
  private String unlessHidden() {
    return !db.kind().restates() || !db.periods().coarse()
        ? ""
        : db.sql(
                "NOT (@backfill AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at >= ${slot} AND l._at < ${slot} + ${step}))")
            .with("slot", db.periods().slot(db.term("run_at")))
            .toString();
  }

  private String atItsTime() {
    Dimension dimension = db.dimension();
    SourceKind kind = db.kind();
    LedgerSql ledger = db.ledger();
    String floor = dimension.periods().minValidFrom();
    return db.sql(
            """
            CASE ${deleted}
                 WHEN l._kind IS NULL THEN ${implied}
                 ${own values}
                 ELSE ${borrowed} END${rest}
            """)
        .when(
            "deleted",
            db.options().reading().deleted() != null,
            "WHEN s._kind = 'deleted' THEN l._kind IS NOT NULL"
                + Sql.when(kind.closes(), " AND d.ctid IS NULL"))
        .with(
            "implied",
            kind.ordered() || !dimension.history()
                ? "false"
                : Sql.all(
                    db.text("s._at = ${d.from}"),
                    Sql.when(floor != null, "s._at > " + db.periods().time(floor)),
                    Sql.when(opensLater(), "o._kind IS NULL"),
                    Sql.when(kind.inherits(), "s._unstated IS NULL"),
                    Alias.S.same(Alias.D, dimension.attributes())))
        .with("own", ledger.sameWhereStated(Alias.S, Alias.L, dimension.shared()))
        .when("own values", !kind.closes(), "WHEN l._version_from IS NULL THEN ${own}")
        .with(
            "borrowed",
            Sql.all(
                db.text(
                    dimension.history()
                        ? "l._version_from = ${d.from}"
                        : "d.ctid IS NOT NULL AND l._version_from = ${d.from}"),
                ledger.sameWhereStated(Alias.S, Alias.D, dimension.shared())))
        .with(
            "kept",
            Sql.all(
                ledger.holdsWhereStated(Alias.S, dimension.observed(), this::isKept),
                Sql.when(kind.inherits(), "l._unstated IS NOT DISTINCT FROM s._unstated"),
                Sql.when(!dimension.late().isEmpty(), "l._lacks IS NULL")))
        .when(
            "rest",
            kind.inherits() || !dimension.observed().isEmpty(),
            "\nAND (l._kind IS DISTINCT FROM 'live' OR ${kept})")
        .toString();
  }

  /** Whether row s has the untracked value that entry l keeps, or borrows from row d. */
  private String isKept(Attribute attribute) {
    Column column = attribute.column();
    String kept = Alias.comparable(column, "(" + db.ledger().value(attribute, Alias.D) + ")");
    return Alias.notDistinct(column, Alias.S.comparable(attribute), kept);
  }

  private String atRunTime() {
    Dimension dimension = db.dimension();
    List<Attribute> first = dimension.withRole(Role.IGNORE, Role.FIXED);
    List<String> tests = new ArrayList<>(List.of("d.ctid IS NOT NULL"));
    tests.add(
        Alias.S.same(Alias.D, dimension.withRole(Role.TRACK, Role.UPDATE_LATEST, Role.OVERWRITE)));
    if (!first.isEmpty()) {
      // A first value matters only to a run that may hold the version's first observation.
      String floor = dimension.periods().minValidFrom();
      String openedEarlier =
          Sql.all(
              db.term("d.from") + " < " + db.periods().slot(db.term("run_at")),
              Sql.when(floor != null, db.term("d.from") + " > " + db.periods().time(floor)));
      tests.add(
          Sql.any(
              "NOT " + revisits(),
              Sql.when(dimension.history(), openedEarlier),
              Alias.S.same(Alias.D, first)));
    }
    if (db.kind().restates() && !dimension.history()) {
      tests.add(db.text("NOT @backfill"));
    } else if (db.kind().restates() && !dimension.observed().equals(first)) {
      // A row shows its last values, which an earlier extract need not have had.
      tests.add(
          db.text(
              "NOT (@backfill AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'live'))"));
    }
    return db.options().reading().deleted() == null
        ? Sql.all(tests)
        : "CASE WHEN s._kind = 'deleted' THEN d.ctid IS NULL"
            + Sql.when(!dimension.history(), db.text(" AND NOT @backfill"))
            + Sql.when(db.kind().endsBeforeRun(), repeatsDeletion())
            + "\n     ELSE "
            + Sql.all(tests)
            + " END";
  }

  /**
   * A deletion's own time is kept, in case an earlier run changes. So it must be the last one's.
   */
  private String repeatsDeletion() {
    return db.sql(
            """
             AND ${run_at} > @last_at::${time} AND s._ended_at = (
              SELECT CASE _kind WHEN 'deleted' THEN coalesce(_ended_at, _at) END FROM ${ledger} l
              WHERE ${l is s} AND _kind ${is deletion}${in scope} ORDER BY coalesce(_stated_at, _at) DESC LIMIT 1)
            """)
        .with(
            "in scope",
            Sql.when(db.kind().scoped(), " AND " + db.scope(Alias.L) + " = " + db.scope(Alias.S)))
        .toString();
  }

  /** Whether this run falls in a slot that a run has reached before. */
  private String revisits() {
    return "(" + db.periods().slot(db.term("run_at")) + db.text(" <= @last_at::${time})");
  }

  /**
   * Whether an entry l means that row s of its key must be judged in full, although it looks known.
   */
  String casts() {
    SourceKind kind = db.kind();
    return Sql.any(
        "l._kind IN ('placeholder', 'older')",
        "l._kind = 'floor' AND " + (kind.dated() ? "l._at = s._at" : revisits()),
        Sql.when(kind.restates(), "l._kind = 'unobserved' AND l._at = s._at"),
        // A key that ended or came back off its row's time follows each later reading of that row.
        Sql.when(
            kind.replays(),
            "(l._stated_at IS NOT NULL OR l._kind = 'reopened') AND l._at >= s._at"));
  }
}
