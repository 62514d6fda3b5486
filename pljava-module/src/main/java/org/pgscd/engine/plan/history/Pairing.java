package org.pgscd.engine.plan.history;

import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.history.Rederivation.Purpose;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Draft;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Finds rows for the versions that {@link Differences} left with none. Each round turns an insert
 * and a row that was left over into an update, so that the row keeps its surrogate key.
 */
record Pairing(DimensionSql db) {
  /** An undo has rebuilt the row's key. The undone run may have overwritten what is tracked now. */
  private static final String RESTATED =
      "stored._write = 'retire' AND EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is stored} AND _restored[1] = @run::bigint ${one key at a time})";

  Step steps(Purpose purpose) {
    boolean uniqueStarts = db.dimension().startsAreUnique();
    Step anyByStart = byStart("stored._write IN ('retire', 'spare')");
    return db.joiningByHash(
        uniqueStarts ? anyByStart : Step.NONE,
        purpose == Purpose.UNDO ? byStart(RESTATED) : Step.NONE,
        purpose == Purpose.UNDO_REBUILD ? byFormerStart() : Step.NONE,
        byObservation(),
        purpose == Purpose.UNDO ? byFormerStart() : Step.NONE,
        db.reading().wholeHistory() ? byNearness() : Step.NONE,
        uniqueStarts ? Step.NONE : anyByStart,
        db.dimension().has(Service.TOMBSTONE) ? endTombstones() : Step.NONE);
  }

  /**
   * One round.
   *
   * @param best an order of the candidates that leaves no tie
   * @param candidates a query for pairs of a _version and a _row, by their addresses in the table
   */
  Draft round(String comment, String best, String candidates) {
    Template round =
        db.sql(
                """
                WITH candidate AS (
                  ${candidates}),
                pair AS MATERIALIZED (
                  SELECT DISTINCT ON (_version) * FROM (SELECT DISTINCT ON (_row) * FROM candidate ORDER BY _row, ${best}) chosen ORDER BY _version, ${best}),
                taken AS (DELETE FROM ${writes} stored USING pair WHERE stored.ctid = pair._row RETURNING _version, _table, _address, _was_open, _old_to)
                UPDATE ${writes} version
                SET (_write, _revalued, _table, _address, _was_open, _old_to) = ('update', true, taken._table, taken._address, taken._was_open, taken._old_to)
                FROM taken WHERE version.ctid = taken._version
                """)
            .with("best", best);
    return new Draft(db.sql(candidates), sql -> db.run(comment, round.with("candidates", sql)));
  }

  /** Two periods overlap only if one starts within the other, which one pass in order finds. */
  private Step byObservation() {
    return round(
            "A row follows its version when the start moves.",
            "_row_from, _version_from",
            """
            SELECT version.ctid AS _version, stored.ctid AS _row, version._from AS _version_from, stored._from AS _row_from
            FROM (SELECT DISTINCT ${key}, max(_from) FILTER (WHERE _write = 'insert') OVER w AS _version_from, max(_from) FILTER (WHERE _write = 'retire') OVER w AS _row_from
                  FROM ${writes} WHERE _write IN ('insert', 'retire') WINDOW w AS (PARTITION BY ${key} ORDER BY _from)) near
            JOIN ${writes} version ON ${version is near} AND version._from = near._version_from AND version._write = 'insert'
            JOIN ${writes} stored ON ${stored is near} AND stored._from = near._row_from AND stored._write = 'retire'
            WHERE ${version.tracked = stored.tracked} AND greatest(version._from, stored._from) < least(version._end, stored._end, 'infinity')
              AND (version._from <= stored._from OR ${moves}
                   OR EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is stored} AND entry._kind = 'live' AND ${stands} AND entry._run IS DISTINCT FROM @run::bigint
                                AND entry._at >= version._from AND entry._at < least(version._end, stored._end, 'infinity') ${one key at a time}))
            """)
        // There an observation need not take effect at its own time.
        .with("moves", db.timing().ordersByPosition() || db.timing().turns());
  }

  private Step byFormerStart() {
    return round(
            "An undo gives a row back to the version that starts where the row did before.",
            "_row_from",
            """
            SELECT version.ctid AS _version, stored.ctid AS _row, stored._from AS _row_from
            FROM ${writes} stored CROSS JOIN LATERAL (SELECT * FROM ${dimension} d WHERE d.ctid = stored._address AND d.tableoid = stored._table ${one key at a time}) d
            JOIN ${journal} record ON ${its row} AND stored._write IN ('retire', 'spare')
            JOIN ${writes} version ON ${version is stored} AND version._from = coalesce((record._old ->> ${start})::${time}, stored._from) AND version._write = 'insert'
            WHERE record._run = @undone AND record._action = 'u'
              AND (record._old ->> ${start} IS NOT NULL OR stored._write = 'spare' AND ${version.tracked = stored.tracked})
            """)
        .with("its row", db.journal().isRowOf("record"))
        .with("start", Sql.literal(db.dimension().column(Service.VALID_FROM).name()));
  }

  private Step byNearness() {
    return round(
            "In a whole history, a row goes to the nearest version that has its values.",
            "_distance, _version_from, _row_from",
            """
            SELECT version.ctid AS _version, near._row, abs(extract(epoch FROM version._from) - extract(epoch FROM near._from)) AS _distance,
                   version._from AS _version_from, near._from AS _row_from
            FROM (SELECT ctid AS _row, ${key}, _from, _write,
                         unnest(ARRAY[max(_from) FILTER (WHERE _write = 'insert') OVER (w ORDER BY _from),
                                      min(_from) FILTER (WHERE _write = 'insert') OVER (w ORDER BY _from DESC)]) AS _version_from
                  FROM ${writes} WHERE _write IN ('insert', 'retire') WINDOW w AS (PARTITION BY ${key}, ROW(${tracked}))) near
            JOIN ${writes} version ON ${version is near} AND version._from = near._version_from AND version._write = 'insert'
            WHERE near._write = 'retire'
            """)
        .with("tracked", Sql.list(db.dimension().tracked(), Alias.BARE::comparable));
  }

  /** The choice among retired rows rests on their columns, so that a restore does not change it. */
  private Step byStart(String rows) {
    boolean stamped = db.dimension().has(Service.UPDATED_AT);
    return round(
            "A version takes a row that has its start.",
            "_equal DESC, _retired, _updated DESC, _surrogate DESC",
            """
            SELECT version.ctid AS _version, stored.ctid AS _row, ${version.tracked = stored.tracked} AS _equal, stored._write = 'spare' AS _retired, d.*
            FROM ${writes} version JOIN ${writes} stored ON ${version is stored} AND version._from = stored._from,
            LATERAL (SELECT ${updated} AS _updated, ${d.surrogate} AS _surrogate FROM ${dimension} d
                     WHERE d.ctid = stored._address AND d.tableoid = stored._table ${one key at a time}) d
            WHERE version._write = 'insert' AND ${rows}
            """)
        .with("rows", db.text(rows))
        .with("updated", stamped ? db.column("d.", Service.UPDATED_AT) : "0");
  }

  private Step endTombstones() {
    return db.run(
            "A tombstone ends where its key lives again.",
            """
            UPDATE ${writes} stored SET _write = 'update', _to = CASE WHEN revived._at > _from THEN ${ended} ELSE _to END
            FROM (SELECT stored.ctid AS _row, min(version._from) AS _at FROM ${writes} stored
                  JOIN ${writes} version ON ${version is stored} AND version._write IN ('insert', 'update')
                    AND coalesce(version._to > stored._from, true) AND coalesce(version._from < stored._old_to, true)
                  WHERE stored._write = 'tombstone' GROUP BY 1) revived
            WHERE stored.ctid = revived._row
            """)
        .with("ended", db.periods().validTo("_from", "revived._at"));
  }
}
