package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Template;

/** Makes candidates for the {@link Timeline} of observations that are not stored yet. */
record NewObservations(DimensionSql db, KeyHistories histories) {
  /**
   * A new observation takes the claim of an equal one in its slot. One that is stored already is
   * left out.
   */
  Template candidates(Object arrivals) {

    LedgerSql ledger = db.ledger();
    Dimension dimension = db.dimension();
    Alias o = Alias.work("o");
    String same =
        Sql.all(
            db.text("s._kind ${is live}"),
            ledger.sameWhereStated(Alias.S, o, dimension.borrowedFromRows()));
    List<String> unreplaced = new ArrayList<>(List.of(same));
    for (Attribute attribute : dimension.addedLater()) {
      if (attribute.role() == Role.TRACK) {
        unreplaced.add(
            Sql.any(
                ledger.isIn(attribute, "o._lacks"),
                ledger.sameWhereStated(Alias.S, o, List.of(attribute))));
      }
    }

    return db.sql(
            """
            SELECT ${row}
            FROM (
              ${new}
              ${narrowed first}) s
            LEFT JOIN ${history} o ON o._origin <> 'arrived' AND o._row_from IS NOT NULL AND ${o is s} AND ${same slot}
            """)
        .with(
            "row",
            histories
                .candidate()
                .row()
                .from("s", ledger.observation())
                .set(
                    "_row_from",
                    "coalesce(s._row_from, CASE WHEN " + same + " THEN o._row_from END)")
                .set(
                    "_displaces",
                    "CASE WHEN "
                        + Sql.all(
                            db.text("s._run = @run"),
                            histories.rules().corrects(),
                            "NOT (" + Sql.all(unreplaced) + ")")
                        + " THEN o._at END"))
        .with("new", unstored(arrivals))
        .with("history", histories.table())
        .with("o is s", db.sameKey("o", "s"))
        .with("same slot", db.periods().slot("o._at") + " = " + db.periods().slot("s._at"));
  }

  private Template unstored(Object arrivals) {
    Template unstored =
        db.sql(
                """
                SELECT * FROM (
                  ${arrivals}) s
                WHERE NOT EXISTS (SELECT FROM ${stored} l
                                  WHERE l._origin <> 'arrived' AND l._kind ${is observation} AND ${l is s} AND s._run = @run AND ${identical})
                """)
            .with("arrivals", arrivals)
            .with("stored", histories.rules().turnsAtRunTime() ? lastTurns() : histories.table())
            .with("identical", isStored());
    return !histories.rules().turnsAtRunTime()
        ? unstored
        : db.sql(
                """
                WITH unstored AS MATERIALIZED (
                  ${unstored})
                TABLE unstored
                UNION ALL
                -- A deletion beside a new live row is new too, so that an undo replays the two together.
                SELECT * FROM (
                  ${arrivals}) s
                WHERE _kind = 'deleted' AND _run = @run
                  AND (${key}, _stated_at) IN (SELECT ${key}, _stated_at FROM unstored GROUP BY ${key}, _stated_at HAVING bool_and(_kind = 'live'))
                """)
            .with("unstored", unstored)
            .with("arrivals", arrivals);
  }

  /** A turn that a later one has taken the place of can come again as news. */
  private Template lastTurns() {
    return db.sql(
            """
            (SELECT * FROM (SELECT *, rank() OVER (PARTITION BY ${key}, _stated_at, _at ORDER BY _run DESC NULLS LAST) AS _rank
                            FROM ${history} WHERE _origin <> 'arrived' AND _kind ${is observation}) turn WHERE ${last})
            """)
        .with("history", histories.table())
        .with("last", Sql.likely("_rank = 1"));
  }

  /** Such a deletion s is new although it came before, since an undo replays it with its run. */
  private Template endsReturnedKey() {
    return db.sql(
            "(s._kind = 'deleted' AND (${s.key}) IN (SELECT ${key} FROM ${history} WHERE _origin = 'arrived' AND _kind = 'absent'))")
        .with("history", histories.table());
  }

  /** Whether a new observation s says just what l does. */
  String isStored() {
    Dimension dimension = db.dimension();
    return Sql.all(
        histories.rules().isSameObservation(),
        histories.rules().endsReturnedKeys() ? "NOT " + endsReturnedKey() : "",
        Sql.when(
            histories.rules().comparesValues(),
            Sql.all(
                Sql.when(dimension.inherits(), "l._unstated IS NOT DISTINCT FROM s._unstated"),
                Sql.when(!dimension.addedLater().isEmpty(), "l._lacks IS NULL"),
                Sql.any(
                    "s._kind = 'deleted'",
                    db.ledger().sameWhereStated(Alias.S, Alias.L, dimension.attributes())))));
  }
}
