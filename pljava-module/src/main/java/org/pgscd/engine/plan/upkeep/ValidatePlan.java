package org.pgscd.engine.plan.upkeep;

import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** Finds what is wrong with a dimension's history. */
public record ValidatePlan(DimensionSql db) {
  public Step steps() {
    LostWrites lostWrites = new LostWrites(db);
    Template outdated =
        db.sql(
                "SELECT ${key}, 'older than its ledger', 'The table lacks what its latest run wrote.' FROM (\n  ${keys}) s")
            .with("keys", lostWrites.keys());
    Template members =
        db.sql("SELECT * FROM (${cuts}) cut WHERE NOT _placeholder")
            .with("cuts", new Cuts(db).whole("SELECT DISTINCT ${key} FROM ${ledger}"));
    Template edited =
        db.sql(
                """
                SELECT ${key}, CASE WHEN _missing THEN 'missing row' ELSE 'edited by hand' END, 'Its rows are not what its observations give. When they next change, they are adopted as they stand.'
                FROM (
                  ${keys}) s
                """)
            .with("keys", new Adoption(db).edited(members, ""));
    String problems = problems(true);
    return Step.of(
        db.location().enter(),
        lostWrites.findLastWrite(),
        Step.when("@@last_write > 0", listing(problems, edited, outdated)),
        new Step.When(
            db.text("has_table_privilege(${ledger oid}, 'SELECT')"), listing(problems, edited)),
        listing(problems));
  }

  private Step listing(CharSequence... problems) {
    Columns columns = new Columns(db.dimension().key()).and("_problem text", "_detail text");
    return db.leave(
            """
            SELECT _problem AS problem, ${json} AS key, _detail AS detail
            FROM (
              ${problems}) s
            ORDER BY ${s.key}, _problem, _detail
            """)
        .with("json", db.keyAsJson(Alias.S))
        .with("problems", db.location().rows(Sql.unionAll(problems), columns));
  }

  /** Rows of the key, a _problem and its _detail. A table that is being adopted may have gaps. */
  public String problems(boolean withGaps) {
    return Sql.unionAll(
        db.sql(
            """
            SELECT ${d.key}, 'several current rows' AS _problem, format('%s rows are current.', count(*)) AS _detail
            FROM ${dimension} d WHERE ${d.member} AND (${history?${d.open} OR ${d.flagged}}${not history?true}) GROUP BY ${d.key values} HAVING count(*) > 1
            UNION ALL
            SELECT ${d.key}, 'null key', 'A row has NULL in its key.' FROM ${dimension} d WHERE ${d.member} AND num_nulls(${d.key values}) > 0
            """),
        db.dimension().has(Service.SURROGATE)
            ? db.sql(
                """
                SELECT ${key}, 'bad surrogate key', format('%s is missing or not unique.', quote_nullable(_surrogate))
                FROM (SELECT ${d.key}, ${d.surrogate} AS _surrogate, count(${d.surrogate}) OVER (PARTITION BY ${d.surrogate}) AS _uses
                      FROM ${dimension} d) s
                WHERE _uses <> 1
                """)
            : "",
        db.dimension().history() ? periodProblems(withGaps) : "");
  }

  /** Each row with its period, and what the rows around it say. Retired rows stand apart. */
  private Template periods() {
    return db.sql(
        """
        SELECT *, max(coalesce(_end, 'infinity')) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS _covered_to,
               lead(_from) OVER w AS _next_from, coalesce(lead(_from) OVER w = _end AND NOT lead(_tombstone) OVER w, false) AS _followed,
               count(*) FILTER (WHERE NOT _tombstone) OVER (w ROWS UNBOUNDED PRECEDING) AS _position
        FROM (SELECT ${d.key}, ${d.from} AS _from, ${d.valid_to} AS _to, ${d.retired} AS _retired, ${d.tombstone} AS _tombstone,
                     ${d.flagged} AS _flagged, ${d.status} AS _status, ${d.number} AS _number,
                     ${d.end} AS _end
              FROM ${dimension} d WHERE ${d.member}) s
        WINDOW w AS (PARTITION BY ${key}, _retired ORDER BY _from, _end)
        """);
  }

  private Template periodProblems(boolean withGaps) {
    return db.sql(
            """
            SELECT ${s.key}, p._problem, format('The row from %s %s.', s._from, p._detail)
            FROM (
              ${periods}) s,
            LATERAL (
              SELECT 'inverted period', format('ends at %s', _to) WHERE _from IS NULL OR _to < _from AND NOT _retired
              UNION ALL
              SELECT 'overlap', format('starts before another ends at %s', _covered_to) WHERE _covered_to > _from AND NOT _retired
              UNION ALL
              SELECT 'gap', format('ends at %s, where no version starts and no deletion is known', _end)
              WHERE ${with gaps} AND NOT _retired AND NOT _tombstone AND _to >= _from AND _end IS NOT NULL AND coalesce(_next_from > _end, true)
                AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind ${is deletion} AND ${stands} AND ${slot of least(l._at, l._ends_at)} <= s._end)
              UNION ALL
              SELECT 'wrong flag', CASE WHEN _end IS NULL THEN 'is open but not marked current' ELSE 'is marked current but has ended' END
              WHERE _flagged IS DISTINCT FROM (_end IS NULL)
              ${has status?UNION ALL SELECT 'wrong flag', format('has status %s', _status)
              WHERE _end IS NOT NULL AND NOT _tombstone AND _status IS DISTINCT FROM 'C'
                AND _status IS DISTINCT FROM CASE WHEN _retired OR _followed THEN 'H' ELSE 'D' END
                ${has gap?AND NOT (_status = 'D' AND NOT _retired AND ${shortened} < _from)}}
              ${has number?UNION ALL SELECT 'wrong version number', format('has number %s', coalesce(_number::text, 'NULL'))
              WHERE NOT _tombstone AND _number IS DISTINCT FROM CASE WHEN NOT _retired THEN _position END}
            ) p (_problem, _detail)
            """)
        .with("periods", periods())
        .with("with gaps", withGaps)
        // A row that is shorter than the end gap does not show whether a deletion cut it short.
        .with("has gap", !db.dimension().periods().endGap().isZero())
        .with("shortened", db.periods().lessGap("_end"));
  }
}
