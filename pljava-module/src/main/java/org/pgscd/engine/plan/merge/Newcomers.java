package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Makes candidates for the {@link Timeline} of observations that are not stored yet. */
record Newcomers(DimensionSql db, KeyHistories histories) {
  /**
   * A new observation takes the claim of an equal one in its slot. One that is stored already is
   * left out.
   */
  Template candidates(Object arrivals) {
    SourceKind kind = db.kind();
    LedgerSql ledger = db.ledger();
    Dimension dimension = db.dimension();
    Alias o = Alias.work("o");
    String same =
        Sql.all(
            db.text("s._kind ${is live}"), ledger.sameWhereStated(Alias.S, o, dimension.shared()));
    List<String> unreplaced = new ArrayList<>(List.of(same));
    for (Attribute attribute : dimension.late()) {
      if (attribute.role() == Role.TRACK) {
        unreplaced.add(
            Sql.any(
                ledger.isIn(attribute, "o._lacks"),
                ledger.sameWhereStated(Alias.S, o, List.of(attribute))));
      }
    }
    String identical =
        kind.timing() == SourceKind.Timing.RUN_IN_SEQUENCE
            ? ledger.sameOrder("l", "s")
            : Sql.all(
                "l._stated_at = s._stated_at AND l._kind = s._kind",
                kind.sequenced()
                    ? ""
                    : kind.endsBeforeRun()
                        ? "l._ended_at IS NOT DISTINCT FROM s._ended_at"
                        : kind.timing() == SourceKind.Timing.SOFT_AT_LOAD || kind.undeletes()
                            ? "(l._at = s._at OR s._kind IN ('live', 'deleted'))"
                            : "l._at = s._at",
                ledger.sameOrder("l", "s"),
                Sql.when(kind.inherits(), "l._unstated IS NOT DISTINCT FROM s._unstated"),
                Sql.when(!dimension.late().isEmpty(), "l._lacks IS NULL"),
                // Of two scopes that have a key at one time, the later run's wins.
                Sql.when(
                    kind.scoped() && kind.restates(),
                    "(l._owner IS NOT NULL OR l._kind <> 'live')"),
                Sql.any(
                    "s._kind = 'deleted'",
                    ledger.sameWhereStated(Alias.S, Alias.L, dimension.attributes())));
    return db.sql(
            """
            SELECT ${row}
            FROM (
              SELECT * FROM (
                ${arrivals}) s
              WHERE NOT EXISTS (SELECT FROM ${history} l
                                WHERE l._origin <> 'arrived' AND l._kind ${is observation} AND ${l is s} AND s._run = @run AND ${identical})
              ${narrowed first}) s
            LEFT JOIN ${history} o ON o._origin <> 'arrived' AND o._owner IS NOT NULL AND ${o is s} AND ${same slot}
            """)
        .with(
            "row",
            histories
                .candidate()
                .row()
                .from("s", ledger.observation())
                .set("_owner", "coalesce(s._owner, CASE WHEN " + same + " THEN o._owner END)")
                .set(
                    "_displaces",
                    "CASE WHEN "
                        + Sql.all(
                            db.text("s._run = @run"),
                            Sql.when(kind.sequenced(), ledger.sameOrder("o", "s")),
                            "NOT (" + Sql.all(unreplaced) + ")")
                        + " THEN o._at END"))
        .with("arrivals", arrivals)
        .with("history", histories.table())
        .with("o is s", db.sameKey("o", "s"))
        .with("same slot", db.periods().slot("o._at") + " = " + db.periods().slot("s._at"))
        .with("identical", identical);
  }
}
