package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;

/**
 * Tells whether a source row s that has a time of its own is stored already.
 *
 * @param againstStandingRow whether the row d that it meets may be of another version than its own
 */
record KnownEvents(DimensionSql db, boolean againstStandingRow) {
  /** Whether something is stored for row s's key and time. */
  String meetsStored() {
    return Sql.any(
        "l.ctid IS NOT NULL OR d.ctid IS NOT NULL",
        db.text(
            "EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at = s._at ${one key at a time})"));
  }

  /** Joins row s to the entry l that it may repeat, and to the row d of its version. */
  String joinsByVersion() {
    // To find a version, all of its key's rows are read. A row past the current one has none.
    String sought =
        db.text(
            """
            NOT @few_rows OR l.ctid IS NOT NULL
              OR (s._at > (SELECT ${d.from} FROM ${dimension} d WHERE ${d is s} AND ${d.current})) IS NOT TRUE
            """);
    return joins(
        Sql.all(
            Alias.D.matchesIf(sought, Alias.S, db.dimension().key()),
            db.text("${d.version} AND ${d.from} = coalesce(l._version_from, s._at)")));
  }

  /** The same, with the row d that meets a condition. */
  String joins(String row) {
    String entry =
        Comparison.join(
            db,
            "ledger",
            "l",
            db.term("l is s"),
            "l._at = s._at AND l._stated_at IS NULL AND l._kind = s._kind",
            db.ledger().sameOrder("l", "s"));
    String opening =
        Comparison.join(
            db, "ledger", "o", db.sameKey("o", "s"), "o._opens AND o._version_from = s._at");
    return entry
        + "\n"
        + Comparison.join(db, "dimension", "d", row)
        + Sql.when(opensLater(), "\n" + opening);
  }

  /** Whether a row that starts at a time may yet have been first observed later in that slot. */
  private boolean opensLater() {
    return db.periods().coarse() && !db.ledger().ordered();
  }

  String isKnown() {
    Dimension dimension = db.dimension();
    LedgerSql ledger = db.ledger();
    return db.sql(
            """
            CASE ${deleted}
                 WHEN l._kind IS NULL THEN ${implied by row}
                 ${own values}
                 ELSE ${borrowed} END${rest}
            """)
        .when(
            "deleted",
            db.options().deletes(),
            "WHEN s._kind = 'deleted' THEN l._kind IS NOT NULL"
                + Sql.when(againstStandingRow, " AND d.ctid IS NULL"))
        .with("implied by row", isImpliedByRow())
        .with("own", ledger.sameWhereStated(Alias.S, Alias.L, dimension.borrowedFromRows()))
        .when("own values", !againstStandingRow, "WHEN l._version_from IS NULL THEN ${own}")
        .with(
            "borrowed",
            Sql.all(
                Sql.when(!dimension.history(), "d.ctid IS NOT NULL"),
                db.text("l._version_from = ${d.from}"),
                ledger.sameWhereStated(Alias.S, Alias.D, sharedWithRow())))
        .with(
            "kept",
            Sql.all(
                ledger.holdsWhereStated(Alias.S, dimension.keptInLedger(), this::isKept),
                Sql.when(dimension.inherits(), "l._unstated IS NOT DISTINCT FROM s._unstated"),
                Sql.when(!dimension.addedLater().isEmpty(), "l._lacks IS NULL")))
        .when(
            "rest",
            dimension.inherits() || !dimension.keptInLedger().isEmpty(),
            "\nAND (l._kind IS DISTINCT FROM 'live' OR ${kept})")
        .toString();
  }

  /**
   * An entry may borrow from a row and yet differ from it in a column that was added later. An
   * extract that sends it again then disagrees with the standing row.
   */
  private List<Attribute> sharedWithRow() {
    Dimension dimension = db.dimension();
    return againstStandingRow ? dimension.withRole(Role.TRACK) : dimension.borrowedFromRows();
  }

  /** Whether row s is the observation that row d stands for, with no entry. */
  private String isImpliedByRow() {
    Dimension dimension = db.dimension();
    String floor = dimension.periods().minValidFrom();
    return db.ledger().ordered() || !dimension.history()
        ? "false"
        : Sql.all(
            db.text("s._at = ${d.from}"),
            Sql.when(floor != null, "s._at > " + db.periods().time(floor)),
            Sql.when(opensLater(), "o._kind IS NULL"),
            Sql.when(dimension.inherits(), "s._unstated IS NULL"),
            Alias.S.same(Alias.D, dimension.attributes()));
  }

  /** Whether row s has the untracked value that entry l keeps, or borrows from row d. */
  private String isKept(Attribute attribute) {
    Column column = attribute.column();
    String kept = Alias.comparable(column, "(" + db.ledger().value(attribute, Alias.D) + ")");
    return Alias.notDistinct(column, Alias.S.comparable(attribute), kept);
  }
}
