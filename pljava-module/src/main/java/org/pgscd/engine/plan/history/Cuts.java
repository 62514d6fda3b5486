package org.pgscd.engine.plan.history;

import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Template;

/**
 * Finds each key's cut. Nothing before it can change, so the row that holds there stands in for all
 * that is earlier. Where a rule looks further back, the cut is minus infinity.
 */
public record Cuts(DimensionSql db) {
  /** For the template of some keys, of which anything may change. */
  public Template whole(String keys) {
    String changes =
        "SELECT ${key}, '-infinity'::${time} AS _first, false AS _appends FROM (%s) wanted";
    return of(db.sql(changes.formatted(keys)));
  }

  /**
   * For keys with the time of their _first change, and whether that only _appends to a current row
   * which is as its observations give it.
   */
  public Template of(Template changes) {
    return db.sql(
            """
            SELECT ${changed.key}, marks._patched, marks._inferred, marks._placeholder,
                   _appends AND marks._usual AND NOT marks._has_retired_row AS _appends,
                   CASE WHEN _appends AND marks._usual THEN ${slot of _first}
                        ${near?-- The observation before a late row may become the last of its version.
                        WHEN marks._usual AND NOT marks._inferred THEN (SELECT coalesce(${slot of max(_at)}, '-infinity') FROM ${ledger} entry
                          WHERE ${entry is changed} AND _at < ${slot of _first} AND _kind = 'live' AND ${stands})}
                        ELSE '-infinity' END AS _cut
            FROM (
              ${changes}) changed,
            LATERAL (SELECT bool_or(_kind = 'patch') IS TRUE AS _patched, bool_or(_kind IN ('placeholder', 'floor')) IS TRUE AS _inferred,
                            bool_or(_kind = 'placeholder') IS TRUE AS _placeholder, bool_or(_kind = 'retired' AND _at >= ${slot of _first}) IS TRUE AS _has_retired_row,
                            bool_and(_kind IN ('floor', 'retired', 'erased')) IS NOT FALSE AS _usual
                     FROM ${ledger} mark WHERE ${mark is changed} AND ${stands} AND ${unusual}) marks
            ORDER BY ${changed.key}
            """)
        .with("changes", changes)
        .with("unusual", LedgerSql.UNUSUAL)
        .with("near", lateRowsReachOnlyNeighbours());
  }

  private boolean lateRowsReachOnlyNeighbours() {
    Dimension dimension = db.dimension();
    return dimension.history()
        && !dimension.inherits()
        && !db.timing().ordersByPosition()
        && dimension.addedLater().isEmpty()
        && dimension.periods().minValidFrom() == null
        && !dimension.spansVersions()
        && dimension.periods().endGap().compareTo(dimension.resolution()) <= 0;
  }
}
