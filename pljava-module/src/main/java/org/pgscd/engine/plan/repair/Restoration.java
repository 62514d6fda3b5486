package org.pgscd.engine.plan.repair;

import org.pgscd.engine.plan.history.Origin;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Step;

/** Takes back the adoptions of some keys, so that what those overruled stands again. */
record Restoration(DimensionSql db) {
  /**
   * Before a prune's cut-off the ledger has holes, so there the adopted rows stay.
   *
   * @param rank an expression for the last {@link Origin} to take back
   */
  Step of(String keys, String rank) {
    return Step.of(
        db.let(
            "Find how far the ledger was pruned.",
            "SELECT coalesce(pruned_before, '-infinity') AS @=pruned_before FROM scd._progress WHERE dimension = ${label}"),
        db.fill(
                "Find from when on each key's observations are whole.",
                WorkTable.RESTORED,
                """
                SELECT ${wanted.key}, coalesce(CASE WHEN isfinite(@pruned_before::timestamptz) THEN (
                         SELECT nullif(max(_at), min(_at)) FROM ${ledger} entry WHERE ${entry is wanted} AND _at < @pruned_before::timestamptz::${time}
                           AND _kind ${is observation} AND _retracted_by IS NULL AND coalesce(_origin > ${rank}, true) AND coalesce(_overruled <= ${rank}, true)) END, '-infinity') AS _since
                FROM (${keys}) wanted ORDER BY ${key}
                """)
            .with("keys", db.text(keys))
            .with("rank", db.text(rank)),
        db.ledger()
            .update(
                "Retract what was adopted from their rows, and let what that overruled stand again.",
                "(_retracted_by, _overruled, _restored) = (CASE WHEN _origin <= %1$s THEN @run::bigint END, CASE WHEN _origin <= %1$s THEN _overruled END, CASE WHEN (_origin <= %1$s) IS NOT TRUE THEN ARRAY[@run::bigint, _overruled] END)"
                    .formatted(rank),
                "TABLE ${restored}",
                "_at >= _since AND _retracted_by IS NULL AND least(_origin, _overruled) <= "
                    + rank));
  }
}
