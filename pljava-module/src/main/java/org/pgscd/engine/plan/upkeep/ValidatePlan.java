package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/** Finds what is wrong with a dimension's history. */
public record ValidatePlan(DimensionSql db) {
  public List<Step> steps() {
    LostWrites lostWrites = new LostWrites(db);
    Template outdated =
        db.sql(
                "SELECT ${key}, 'older than its ledger', 'The table lacks what its latest run wrote.' FROM (\n  ${keys}) s")
            .with("keys", lostWrites.keys());
    Template edited =
        db.sql(
                """
                SELECT ${key}, CASE WHEN _missing THEN 'missing row' ELSE 'edited by hand' END, 'Its rows are not what its observations give. When they next change, they are adopted as they stand.'
                FROM (
                  ${keys}) s
                """)
            .with(
                "keys",
                new Adoption(db)
                    .edited(
                        db.sql("SELECT * FROM (${cuts}) cut WHERE NOT _placeholder")
                            .with(
                                "cuts",
                                new Cuts(db)
                                    .whole(db.text("SELECT DISTINCT ${key} FROM ${ledger}"))),
                        "true"));
    return new Steps()
        .then(db.location().enter())
        .then(lostWrites.findLastWrite())
        .then(
            Step.when(
                "@@last_write > 0",
                listing(Sql.unionAll(List.of(problems(true), edited, outdated)))))
        .then(
            new Step.When(
                "has_table_privilege(" + Sql.oid(db.dimension().ledger().name()) + ", 'SELECT')",
                listing(Sql.unionAll(List.of(problems(true), edited)))))
        .then(listing(problems(true)));
  }

  private List<Step> listing(String problems) {
    Columns columns =
        db.columns(db.dimension().key()).add("_problem", "text").add("_detail", "text");
    return db.location()
        .leave(
            db.sql(
                    """
                      SELECT _problem AS problem, ${json} AS key, _detail AS detail
                      FROM (
                        ${problems}) s
                      ORDER BY ${s.key}, _problem, _detail
                      """)
                .with("json", db.keyAsJson(Alias.S))
                .with("problems", db.location().rows(problems, columns))
                .toString());
  }

  /** Rows of the key, a _problem and its _detail. A table that is being adopted may have gaps. */
  public String problems(boolean withGaps) {
    Dimension dimension = db.dimension();
    List<Template> parts = new ArrayList<>();
    parts.add(
        db.sql(
                """
                SELECT ${d.key}, 'several current rows' AS _problem, format('%s rows are current.', count(*)) AS _detail
                FROM ${dimension} d WHERE ${d.member} AND (${current}) GROUP BY ${grouped} HAVING count(*) > 1
                UNION ALL
                SELECT ${d.key}, 'null key', 'A row has NULL in its key.' FROM ${dimension} d WHERE ${d.member} AND num_nulls(${grouped}) > 0
                """)
            .with(
                "current",
                dimension.history()
                    ? db.term("d.open") + " OR " + db.periods().flagged("d.")
                    : "true")
            .with("grouped", Alias.D.values(dimension.key())));
    if (dimension.has(Service.SURROGATE)) {
      parts.add(
          db.sql(
                  """
                  SELECT ${key}, 'bad surrogate key', format('%s is missing or not unique.', quote_nullable(_surrogate))
                  FROM (SELECT ${d.key}, ${surrogate} AS _surrogate, count(${surrogate}) OVER (PARTITION BY ${surrogate}) AS _uses
                        FROM ${dimension} d) s
                  WHERE _uses <> 1
                  """)
              .with("surrogate", db.column("d.", Service.SURROGATE)));
    }
    if (dimension.history()) {
      parts.add(periodProblems(withGaps));
    }
    return Sql.unionAll(parts);
  }

  /** Each row with its period, and what the rows around it say. Retired rows stand apart. */
  private Template periods() {
    return db.sql(
            """
            SELECT *, max(coalesce(_end, 'infinity')) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS _covered_to,
                   lead(_from) OVER w AS _next_from, coalesce(lead(_from) OVER w = _end AND NOT lead(_tombstone) OVER w, false) AS _followed,
                   count(*) FILTER (WHERE NOT _tombstone) OVER (w ROWS UNBOUNDED PRECEDING) AS _position
            FROM (SELECT ${d.key}, ${d.from} AS _from, ${to} AS _to, ${d.retired} AS _retired, ${d.tombstone} AS _tombstone,
                         ${flagged} AS _flagged, ${d.status} AS _status, ${d.number} AS _number,
                         ${d.end} AS _end
                  FROM ${dimension} d WHERE ${d.member}) s
            WINDOW w AS (PARTITION BY ${key}, _retired ORDER BY _from, _end)
            """)
        .with("to", db.periods().of(Service.VALID_TO))
        .with("flagged", db.periods().flagged("d."));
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
                AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind ${is deletion} AND ${stands} AND ${slot} <= s._end)
              UNION ALL
              SELECT 'wrong flag', CASE WHEN _end IS NULL THEN 'is open but not marked current' ELSE 'is marked current but has ended' END
              WHERE _flagged IS DISTINCT FROM (_end IS NULL)
              ${status}
              ${number}
            ) p (_problem, _detail)
            """)
        .with("periods", periods())
        .with("with gaps", withGaps)
        .with("slot", db.periods().slot("least(l._at, l._ends_at)"))
        .with("shortened", db.periods().lessGap("_end"))
        // A row that is shorter than the end gap does not show whether a deletion cut it short.
        .when(
            "too short",
            !db.dimension().periods().endGap().isZero(),
            "\n  AND NOT (_status = 'D' AND NOT _retired AND ${shortened} < _from)")
        .when(
            "status",
            db.dimension().has(Service.STATUS),
            """
            UNION ALL
            SELECT 'wrong flag', format('has status %s', _status)
            WHERE _end IS NOT NULL AND NOT _tombstone AND _status IS DISTINCT FROM 'C'
              AND _status IS DISTINCT FROM CASE WHEN _retired OR _followed THEN 'H' ELSE 'D' END${too short}
            """)
        .when(
            "number",
            db.dimension().has(Service.VERSION),
            """
            UNION ALL
            SELECT 'wrong version number', format('has number %s', coalesce(_number::text, 'NULL'))
            WHERE NOT _tombstone AND _number IS DISTINCT FROM CASE WHEN NOT _retired THEN _position END
            """);
  }
}
