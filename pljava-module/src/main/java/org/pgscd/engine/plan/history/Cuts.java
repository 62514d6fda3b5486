package org.pgscd.engine.plan.history;

import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Template;

/**
 * Finds each key's cut. Nothing before it can change, so the row that holds there stands in for all
 * that is earlier. Where a rule looks further back, the cut is minus infinity.
 */
public record Cuts(DimensionSql db) {

  /** For some keys, of which anything may change. */
  public Template whole(Object keys) {
    return of(
        db.sql(
                "SELECT ${key}, '-infinity'::${time} AS _first, false AS _appends FROM (${keys}) wanted")
            .with("keys", keys));
  }

  /**
   * For keys with the time of their _first change, and whether that only _appends to a current row
   * which is as its observations give it.
   */
  public Template of(Object changes) {
    return db.sql(
            """
            SELECT ${changed.key}, marks._patched, marks._inferred, marks._placeholder,
                   _appends AND marks._usual AND NOT marks._has_retired_row AS _appends,
                   CASE WHEN _appends AND marks._usual THEN ${first slot}${late} ELSE '-infinity' END AS _cut
            FROM (
              ${changes}) changed,
            LATERAL (SELECT bool_or(_kind = 'patch') IS TRUE AS _patched, bool_or(_kind IN ('placeholder', 'floor')) IS TRUE AS _inferred,
                            bool_or(_kind = 'placeholder') IS TRUE AS _placeholder, bool_or(_kind = 'retired' AND _at >= ${first slot}) IS TRUE AS _has_retired_row,
                            bool_and(_kind IN ('floor', 'retired', 'erased')) IS NOT FALSE AS _usual
                     FROM ${ledger} mark WHERE ${mark is changed} AND ${stands} AND ${unusual}) marks
            ORDER BY ${changed.key}
            """)
        .with("changes", changes)
        .with("first slot", db.periods().slot("_first"))
        .with("slot", db.periods().slot("max(_at)"))
        .with("unusual", LedgerSql.UNUSUAL)
        // The observation before a late row may become the last of its version.
        .when(
            "late",
            lateRowsReachOnlyNeighbours(),
            """

                        WHEN marks._usual AND NOT marks._inferred THEN (SELECT coalesce(${slot}, '-infinity') FROM ${ledger} entry
                                                WHERE ${entry is changed} AND _at < ${first slot} AND _kind = 'live' AND ${stands})
            """);
  }

  private boolean lateRowsReachOnlyNeighbours() {
    Dimension dimension = db.dimension();
    return dimension.history()
        && !dimension.inherits()
        && !db.timing().ordersByPosition()
        && dimension.addedLater().isEmpty()
        && dimension.periods().minValidFrom() == null
        && dimension.withRole(Role.OVERWRITE, Role.FIXED).isEmpty()
        && dimension.periods().endGap().compareTo(dimension.resolution()) <= 0;
  }
}
