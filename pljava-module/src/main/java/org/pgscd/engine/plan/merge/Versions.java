package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * Rules 2 to 4: turns a table named timeline into versions, and into the entries that the ledger
 * needs.
 */
record Versions(DimensionSql db) {
  /** A version. */
  Columns columns() {
    return db.columns(db.dimension().carried())
        .add("_stretch", "bigint")
        .add("_stated_at", db.term("time"))
        .add("_from", db.term("time"))
        .add("_to", db.term("time"))
        .add("_status", "text")
        .add("_number", "bigint")
        .add("_implies", "boolean"); // whether its row could stand for an observation of this run
  }

  /**
   * A version has the values of the observation that opens it, but for the roles that pick another.
   */
  Template versions() {
    Dimension dimension = db.dimension();
    Columns.Row version =
        columns()
            .row()
            .from("s", db.columns(dimension.carried()))
            .from("s", "_stretch", "_stated_at", "_from", "_number")
            .set("_implies", Sql.all(db.text("coalesce(s._run = @run, false)"), implied("s")));
    List<String> joins = new ArrayList<>();
    pickByRole(version, joins);
    if (!dimension.history()) {
      version
          .set(
              "_to",
              "CASE WHEN s._last_deletion_at >= s._at THEN "
                  + db.periods().time("infinity")
                  + " END")
          .set("_status", "'C'::text");
      return db.sql("SELECT ${version}\nFROM timeline s\n${joins}\nWHERE s._breaks")
          .with("version", version)
          .with("joins", String.join("\n", joins));
    }
    version
        .set("_to", db.periods().validTo("s._from", "s._end"))
        .set(
            "_status",
            db.text(
                "CASE WHEN s._end IS NULL THEN 'C' WHEN s._next_kind ${is deletion} THEN 'D' ELSE 'H' END"));
    return db.sql(
            """
            SELECT ${version}
            FROM (SELECT *, CASE WHEN lead(_stretch) OVER w > 1 THEN ${end} END AS _end, lead(_kind) OVER w AS _next_kind
                  -- A materialized table is read in the order it was written, which spares this window a sort.
                  FROM timeline WHERE _breaks WINDOW w AS (ROWS CURRENT ROW)) s
            ${joins}
            WHERE ${live}${narrowed}
            """)
        .with("live", Sql.likely(db.text("s._kind ${is live}")))
        .when("narrowed", !joins.isEmpty(), " ${narrowed first}")
        .with("version", version)
        .with("end", db.periods().slot("lead(_at) OVER w"))
        .with("joins", String.join("\n", joins));
  }

  /** Joins to each visible observation s, as v, its version's start and untracked values. */
  String joinOwn() {
    Columns.Row version =
        db.columns(db.dimension().observed())
            .add("_from", db.term("time"))
            .row()
            .from("s", db.columns(db.dimension().observed()))
            .from("s", "_from");
    List<String> joins = new ArrayList<>();
    pickByRole(version, joins);
    pick(Role.IGNORE, "_breaks", "NOT s._breaks AND %1$s._stretch = s._stretch", version, joins);
    joins.add("CROSS JOIN LATERAL (SELECT " + version + ") v");
    return String.join("\n", joins);
  }

  private void pickByRole(Columns.Row version, List<String> joins) {
    pick(
        Role.UPDATE_LATEST,
        "_closes",
        "NOT %1$s._breaks AND %1$s._stretch = s._stretch",
        version,
        joins);
    pick(Role.OVERWRITE, "_newest", "", version, joins);
    pick(Role.FIXED, "_oldest", "", version, joins);
  }

  /**
   * Takes a role's values from the key's observation that has a flag and meets a condition, if any
   * does.
   */
  private void pick(
      Role role, String flag, String condition, Columns.Row version, List<String> joins) {
    List<Attribute> attributes = db.dimension().withRole(role);
    if (attributes.isEmpty()) {
      return;
    }
    Alias picked = Alias.work("of" + flag);
    joins.add(
        "LEFT JOIN timeline %1$s ON %1$s.%2$s AND %3$s"
                .formatted(picked.name(), flag, db.sameKey(picked.name(), "s"))
            + Sql.when(!condition.isEmpty(), " AND " + condition.formatted(picked.name())));
    for (Attribute attribute : attributes) {
      version.set(
          Alias.BARE.value(attribute),
          "CASE WHEN %s._at IS NULL THEN %s ELSE %s END"
              .formatted(picked.name(), Alias.S.value(attribute), picked.value(attribute)));
    }
  }

  /**
   * Whether observation s of the timeline says no more than a row that it opens, but for its
   * untracked values.
   */
  private String implied(String s) {
    return Sql.all(
        s + "._kind = 'live'",
        s + "._at = " + s + "._stated_at",
        db.ledger().rowImplies(s, s + "._from"),
        Sql.when(!db.dimension().late().isEmpty(), s + "._lacks IS NULL"));
  }

  /** Whether an observation s gives way to another for good. */
  String isLost() {
    return Sql.any(
        "s._fate IS NOT DISTINCT FROM 'lost'",
        Sql.when(
            db.ledger().keepsEndsOnly(),
            "NOT s._breaks"
                + Sql.when(!db.dimension().observed().isEmpty(), " AND NOT s._oldest")));
  }

  /**
   * The observations that are kept, each with the stretch that is its _lender, if one has its
   * tracked values.
   */
  Template kept(boolean mayRepeat) {
    Dimension dimension = db.dimension();
    // An observation that lost once is kept although it repeats, since what it repeats may be
    // undone.
    String repeats =
        "s._repeats"
            + Sql.when(dimension.history(), " AND NOT (s._breaks AND s._kind = 'live')")
            + Sql.when(!db.kind().restates(), " AND s._stored IS NULL AND s._run = @run");
    return db.sql(
            """
            SELECT s.*, CASE WHEN s._kind ${is live} THEN s._stretch END AS _lender FROM timeline s WHERE ${shapes} AND ${needed}
            UNION ALL
            SELECT s.*, CASE WHEN s._kind ${is live} AND l._kind ${is live} AND ${same} THEN l._stretch END
            FROM timeline s LEFT JOIN timeline l ON ${l is s} AND ${winner}
            WHERE NOT ${shapes} AND ${needed}
            """)
        .with("shapes", dimension.history() ? "s._visible" : "s._breaks")
        .with(
            "needed",
            Sql.all(
                "NOT " + isLost(),
                mayRepeat
                    ? "NOT ("
                        + db.text(repeats)
                        + Sql.when(!dimension.history(), " AND NOT s._breaks")
                        + ")"
                    : ""))
        .with("same", Alias.S.same(Alias.L, dimension.shared()))
        .with(
            "winner",
            dimension.history()
                ? "l._visible AND "
                    + db.periods().slot("l._at")
                    + " = "
                    + db.periods().slot("s._at")
                : "l._breaks");
  }

  /**
   * Observation s as an entry that borrows from version v, which is all NULL if it has no lender.
   */
  Columns.Row entry(Columns columns, Alias v) {
    Dimension dimension = db.dimension();
    LedgerSql ledger = db.ledger();
    Function<Attribute, String> lent =
        attribute -> "s._lender IS NOT NULL AND " + Alias.S.same(v, List.of(attribute));
    Columns.Row entry =
        columns
            .row()
            .from("s", ledger.observation())
            .set("_version_from", "CASE WHEN s._lender IS NOT NULL THEN " + v.name() + "._from END")
            .set("_opens", "CASE WHEN s._lender IS NOT NULL AND s._visible THEN s._breaks END")
            .setIfThere(
                "_nulls",
                ledger.setOf(
                    dimension.observed(),
                    attribute ->
                        "s._lender IS NOT NULL AND num_nulls(%s) > num_nulls(%s)"
                            .formatted(Alias.S.value(attribute), v.value(attribute))));
    for (Attribute attribute : dimension.attributes()) {
      String omitted =
          attribute.carried().sharedWithLedger()
              ? "s._lender IS NOT NULL"
              : Sql.any(
                  lent.apply(attribute),
                  Sql.when(attribute.carried().late(), ledger.isIn(attribute, "s._lacks")));
      entry.set(
          Alias.BARE.value(attribute),
          "CASE WHEN " + omitted + " THEN NULL ELSE " + Alias.S.value(attribute) + " END");
    }
    return entry;
  }

  /** Whether the row of version v says all that observation s does. */
  String standsFor(Alias v) {
    return Sql.all("s._breaks", implied("s"), Alias.S.same(v, db.dimension().observed()));
  }
}
