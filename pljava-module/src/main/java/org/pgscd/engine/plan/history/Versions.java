package org.pgscd.engine.plan.history;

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
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/**
 * Rules 2 to 4: turns a table named timeline into versions, and into the entries that the ledger
 * needs.
 */
public record Versions(DimensionSql db, TimeRules rules, Pipeline timeline) {
  /** A materialized WITH query is read in the order it was written, which spares a sort. */
  public static final String IN_WRITTEN_ORDER = "ROWS CURRENT ROW";

  /** Whether a key's current row stands in for its history. */
  private boolean appends() {
    return timeline.has("_table");
  }

  /** A version. */
  public Columns columns() {
    return db.columns(db.dimension().carried())
        .addIf(appends(), "_table", "oid") // with _address, the current row that it continues
        .addIf(appends(), "_address", "tid")
        .addIf(appends(), "_revalued", "boolean") // whether that row's values change
        .addIf(appends(), "_overwritten", "boolean") // whether those of earlier rows do too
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
   *
   * @param window one that has each key's stretches in order
   */
  public Template versions(String window) {
    Dimension dimension = db.dimension();
    Columns.Row version =
        columns()
            .row()
            .from("s", db.columns(dimension.carried()))
            .from("s", "_stretch", "_stated_at", "_from", "_number")
            .set("_implies", Sql.all(db.text("coalesce(s._run = @run, false)"), implied("s")));
    List<String> joins = new ArrayList<>();
    pickByRole(version, joins);
    if (appends()) {
      version
          .from("s", "_table")
          .set("_address", "s._stored")
          .set("_revalued", changesStoredRow(Role.UPDATE_LATEST, Role.OVERWRITE))
          .set("_overwritten", changesStoredRow(Role.OVERWRITE));
    }
    if (!dimension.history()) {
      version
          .set(
              "_to",
              "CASE WHEN s._last_deletion_at >= s._at THEN "
                  + db.periods().time("infinity")
                  + " END")
          .set("_status", "'C'::text");
      return db.sql("SELECT ${version}\nFROM timeline s\n${joins}\nWHERE s._starts_stretch")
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
            FROM ${stretches} s
            ${joins}
            WHERE ${live}${narrowed}
            """)
        .with("live", Sql.likely(db.text("s._kind ${is live}")))
        .when("narrowed", !joins.isEmpty(), " ${narrowed first}")
        .with("version", version)
        .with(
            "stretches",
            timeline.has("_end")
                ? "timeline"
                : db.sql(
                        """
                        (SELECT *, CASE WHEN lead(_stretch) OVER w > 1 THEN ${end} END AS _end, lead(_kind) OVER w AS _next_kind
                         FROM timeline WHERE _starts_stretch WINDOW w AS (${window}))
                        """)
                    .with("end", db.periods().slot("lead(_at) OVER w"))
                    .with("window", window))
        .with("joins", String.join("\n", joins));
  }

  private String changesStoredRow(Role... roles) {
    List<String> changes = new ArrayList<>();
    for (Role role : roles) {
      List<Attribute> attributes = db.dimension().withRole(role);
      if (!attributes.isEmpty()) {
        changes.add(
            "%s._at IS NOT NULL AND NOT (%s)"
                .formatted(picked(role).name(), Alias.S.same(picked(role), attributes)));
      }
    }
    return changes.isEmpty() ? "false" : "s._stored IS NOT NULL AND " + Sql.any(changes);
  }

  /**
   * The entries that a timeline of later rows needs, for its observations s that meet a condition.
   * It may read the {@link #versions} as "version".
   */
  public Template entriesOfLaterRows(String condition) {
    Dimension dimension = db.dimension();
    Alias version = Alias.work("v");
    String join = "LEFT JOIN version v ON " + db.sameKey("v", "s") + " AND v._stretch = s._version";
    if (timeline.has("_end") || (allShapeVersions() && dimension.keptInLedger().isEmpty())) {
      version = Alias.S;
      join = "";
    } else if (allShapeVersions()) {
      join = joinOwnVersion();
    }
    return db.sql("SELECT ${entry}\nFROM (${kept}) s\n${join}\nWHERE ${needed}")
        .with("entry", entry(db.ledger().entry(), version))
        .with("kept", kept())
        .with("join", join)
        .with("needed", Sql.all(condition, "(" + standsFor(version) + ") IS NOT TRUE"));
  }

  private boolean allShapeVersions() {
    return timeline.has("_end") || (db.dimension().history() && !timeline.has("_next_at"));
  }

  /** Joins to each observation s, as v, its version's start and untracked values. */
  private String joinOwnVersion() {
    Columns.Row version =
        db.columns(db.dimension().keptInLedger())
            .add("_from", db.term("time"))
            .row()
            .from("s", db.columns(db.dimension().keptInLedger()))
            .from("s", "_from");
    List<String> joins = new ArrayList<>();
    pickByRole(version, joins);
    pick(Role.IGNORE, "_starts_stretch", "true", version, joins);
    joins.add("CROSS JOIN LATERAL (SELECT " + version + ") v");
    return String.join("\n", joins);
  }

  private void pickByRole(Columns.Row version, List<String> joins) {
    pick(Role.UPDATE_LATEST, "_closes", "NOT _starts_stretch", version, joins);
    pick(Role.OVERWRITE, "_newest", "true", version, joins);
    pick(Role.FIXED, "_oldest", "true", version, joins);
  }

  private static Alias picked(Role role) {
    return Alias.work("for_" + role.word());
  }

  /**
   * Takes a role's values from the key's observation that has a flag and meets a condition, if any
   * does.
   */
  private void pick(
      Role role, String flag, String condition, Columns.Row version, List<String> joins) {
    List<Attribute> attributes = db.dimension().withRole(role);
    if (attributes.isEmpty() || !timeline.has(flag)) {
      return;
    }
    Alias picked = picked(role);
    // DISTINCT ON drops no row. It tells the planner that this join does not multiply them.
    joins.add(
        db.sql(
                """
                LEFT JOIN (SELECT DISTINCT ON (${key}${stretch}) ${key}, _stretch, _at, ${values} FROM timeline WHERE ${which}) ${picked}
                       ON ${same key}${same stretch}
                """)
            .with("values", Alias.BARE.values(attributes))
            .with("which", Sql.all(flag, condition))
            .with("picked", picked.name())
            .with("same key", db.sameKey(picked.name(), "s"))
            .when("stretch", !role.spansVersions(), ", _stretch")
            .when("same stretch", !role.spansVersions(), " AND ${picked}._stretch = s._stretch")
            .toString());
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
        Sql.when(!db.dimension().addedLater().isEmpty(), s + "._lacks IS NULL"));
  }

  /** Whether an observation s gives way to another for good. */
  String isLost() {
    return Sql.any(
        "s._excluded IS NOT DISTINCT FROM 'lost'",
        Sql.when(
            db.ledger().keepsEndsOnly(),
            "NOT s._starts_stretch"
                + Sql.when(!db.dimension().keptInLedger().isEmpty(), " AND NOT s._oldest")));
  }

  /**
   * The observations that are kept, each with the _version that has its tracked values, if one has.
   */
  Template kept() {
    Dimension dimension = db.dimension();
    if (allShapeVersions()) {
      return db.sql(
          "SELECT *, CASE WHEN _kind ${is live} THEN _stretch END AS _version FROM timeline");
    }
    String repeats =
        "s._repeats"
            + Sql.when(dimension.history(), " AND NOT (s._starts_stretch AND s._kind = 'live')");
    return db.sql(
            """
            SELECT s.*, CASE WHEN s._kind ${is live} THEN s._stretch END AS _version FROM timeline s WHERE ${shapes} AND ${needed}
            UNION ALL
            SELECT s.*, CASE WHEN s._kind ${is live} AND l._kind ${is live} AND ${same} THEN l._stretch END
            FROM timeline s LEFT JOIN timeline l ON ${l is s} AND ${winner}
            WHERE NOT ${shapes} AND ${needed}
            """)
        .with("shapes", dimension.history() ? "s._visible" : "s._starts_stretch")
        .with(
            "needed",
            Sql.all("NOT " + isLost(), Sql.when(timeline.has("_repeats"), "NOT (" + repeats + ")")))
        .with("same", Alias.S.same(Alias.L, dimension.borrowedFromRows()))
        .with(
            "winner",
            dimension.history()
                ? "l._visible AND "
                    + db.periods().slot("l._at")
                    + " = "
                    + db.periods().slot("s._at")
                : "l._starts_stretch");
  }

  /** Observation s as an entry that borrows from version v, which is all NULL if it has none. */
  Columns.Row entry(Columns columns, Alias v) {
    Dimension dimension = db.dimension();
    LedgerSql ledger = db.ledger();
    Function<Attribute, String> lent =
        attribute -> "s._version IS NOT NULL AND " + Alias.S.same(v, List.of(attribute));
    Columns.Row entry =
        columns
            .row()
            .from("s", ledger.observation())
            .set(
                "_version_from", "CASE WHEN s._version IS NOT NULL THEN " + v.name() + "._from END")
            .set(
                "_opens",
                "CASE WHEN s._version IS NOT NULL AND s._visible THEN s._starts_stretch END")
            .setIfThere(
                "_nulls",
                ledger.setOf(
                    dimension.keptInLedger(),
                    attribute ->
                        "s._version IS NOT NULL AND num_nulls(%s) > num_nulls(%s)"
                            .formatted(Alias.S.value(attribute), v.value(attribute))));
    for (Attribute attribute : dimension.attributes()) {
      String omitted =
          attribute.carried().sharedWithLedger()
              ? "s._version IS NOT NULL"
              : Sql.any(
                  lent.apply(attribute),
                  Sql.when(attribute.carried().addedLater(), ledger.isIn(attribute, "s._lacks")));
      entry.set(
          Alias.BARE.value(attribute),
          "CASE WHEN " + omitted + " THEN NULL ELSE " + Alias.S.value(attribute) + " END");
    }
    return entry;
  }

  /** Whether the row of version v says all that observation s does. */
  String standsFor(Alias v) {
    return Sql.all(
        "s._starts_stretch", implied("s"), Alias.S.same(v, db.dimension().keptInLedger()));
  }
}
