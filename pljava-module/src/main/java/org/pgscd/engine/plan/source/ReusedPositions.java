package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LedgerSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.WorkTable;

/**
 * Finds rows that have a stored position of their key, and another time. They are no corrections:
 * the source's counter has started again.
 */
record ReusedPositions(DimensionSql db) {
  /**
   * Marks them as bad rows. But a change may be sent again with a fresh time, as a snapshot does,
   * if that is not past the key's next change. It then keeps the earlier time.
   */
  Step mark(WorkTable batch, WorkTable history) {
    LedgerSql ledger = db.ledger();
    List<Attribute> compared =
        db.dimension().attributes().stream()
            .filter(attribute -> attribute.role() != Role.IGNORE)
            .toList();
    return db.run(
        "Mark the rows that have a stored position, and another time.",
        db.sql(
                """
                WITH next_change AS (
                  SELECT _row, min(_at) OVER (PARTITION BY ${key} ORDER BY ${latest first} GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS _at
                  FROM (SELECT ctid AS _row, ${key}, ${positions}, _at FROM ${batch} WHERE _route = 'general' AND _problem IS NULL
                        UNION ALL
                        SELECT NULL, ${key}, ${positions}, _stated_at FROM ${history} WHERE _sequence1 IS NOT NULL) s),
                reused AS MATERIALIZED (
                  SELECT s.ctid AS _row, least(s._at, l._stated_at) AS _at,
                         (s._at < l._stated_at OR (s._at > n._at) IS NOT TRUE) AND l._kind = s._kind AND (s._kind = 'deleted' OR ${same}) AS _repeats
                  FROM ${batch} s JOIN ${history} l ON ${l is s} AND ${same position} JOIN next_change n ON n._row = s.ctid
                  WHERE s._at <> l._stated_at)
                UPDATE ${batch} s SET _at = r._at, _problem = CASE WHEN NOT r._repeats THEN ${problem} END
                FROM reused r WHERE s.ctid = r._row
                """)
            .with("batch", batch)
            .with("history", history)
            .with("positions", ledger.order("", ""))
            .with("latest first", ledger.order("", " DESC"))
            .with("same position", ledger.sameOrder("l", "s"))
            .with(
                "same",
                Sql.all(
                    ledger.sameWhereStated(Alias.S, Alias.L, compared),
                    Sql.when(
                        db.dimension().inherits(), "l._unstated IS NOT DISTINCT FROM s._unstated")))
            .with("problem", BadRow.REUSED_POSITION.literal()));
  }
}
