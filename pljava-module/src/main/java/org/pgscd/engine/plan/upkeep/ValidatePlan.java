package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Finds what is wrong with a dimension's history. */
public final class ValidatePlan {
  private ValidatePlan() {}

  public static List<Step> of(Dimension dimension) {
    DimensionSql terms = new DimensionSql(dimension);
    return List.of(
        new Step.Return(
            terms.sql(
                """
        SELECT problem, ${json} AS key, detail
        FROM (
          ${problems}) s
        ORDER BY ${key}, problem, detail
        """,
                "json",
                json(dimension),
                "problems",
                problems(terms))));
  }

  private static String json(Dimension dimension) {
    return dimension.key().stream()
        .map(part -> Sql.literal(part.name()) + ", " + Alias.S.value(part))
        .collect(Collectors.joining(", ", "jsonb_build_object(", ")"));
  }

  /** Rows of the key, a problem and its detail. */
  public static String problems(DimensionSql terms) {
    Dimension dimension = terms.dimension();
    List<String> parts = new ArrayList<>();
    parts.add(
        terms.sql(
            """
        SELECT ${d.key}, 'several current rows' AS problem, format('%s rows are current.', count(*)) AS detail
        FROM ${dimension} d WHERE ${current} GROUP BY ${grouped} HAVING count(*) > 1
        UNION ALL
        SELECT ${d.key}, 'null key', 'A row has NULL in its key.' FROM ${dimension} d WHERE num_nulls(${grouped}) > 0
        """,
            "current",
            dimension.history() ? terms.term("d.open") + " OR " + terms.flagged("d.") : "true",
            "grouped",
            Alias.D.values(dimension.key())));
    if (dimension.has(Service.SURROGATE)) {
      parts.add(
          terms.sql(
              """
          SELECT ${key}, 'bad surrogate key', format('%s is missing or not unique.', quote_nullable(_surrogate))
          FROM (SELECT ${d.key}, ${surrogate} AS _surrogate, count(${surrogate}) OVER (PARTITION BY ${surrogate}) AS _uses
                FROM ${dimension} d) s
          WHERE _uses <> 1
          """,
              "surrogate", terms.column("d.", Service.SURROGATE)));
    }
    parts.add(
        terms.sql(
            """
        SELECT DISTINCT ${l.key}, 'missing row', format('The ledger has observations of a version from %s.', l._version_from)
        FROM ${ledger} l
        WHERE l._version_from IS NOT NULL
          AND NOT EXISTS (SELECT FROM ${dimension} d WHERE ${l is d} AND ${d.from} = l._version_from)
        """));
    if (dimension.history()) {
      parts.add(periodProblems(terms));
    }
    return String.join("\nUNION ALL\n", parts);
  }

  /** Each row with its period, and what the rows around it say. Retired rows stand apart. */
  public static String periods(DimensionSql terms) {
    return terms.sql(
        """
        SELECT *, max(coalesce(_end, 'infinity')) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS _covered_to,
               lead(_from) OVER w AS _next_from, coalesce(lead(_from) OVER w = _end AND NOT lead(_tombstone) OVER w, false) AS _followed,
               count(*) FILTER (WHERE NOT _tombstone) OVER (w ROWS UNBOUNDED PRECEDING) AS _position
        FROM (SELECT ${d.key}, ${d.from} AS _from, ${to} AS _to, ${d.retired} AS _retired, ${d.tombstone} AS _tombstone,
                     ${flagged} AS _flagged, ${d.status} AS _status, ${d.number} AS _number,
                     ${end} AS _end
              FROM ${dimension} d) s
        WINDOW w AS (PARTITION BY ${key}, _retired ORDER BY _from, _end)
        """,
        "to",
        terms.timeOf(Service.VALID_TO),
        "flagged",
        terms.flagged("d."),
        "end",
        terms.end());
  }

  private static String periodProblems(DimensionSql terms) {
    Dimension dimension = terms.dimension();
    return terms.sql(
        """
        SELECT ${s.key}, p.problem, format('The row from %s %s.', s._from, p.detail)
        FROM (
          ${periods}) s,
        LATERAL (
          SELECT 'inverted period', format('ends at %s', _to) WHERE _from IS NULL OR _to < _from AND NOT _retired
          UNION ALL
          SELECT 'overlap', format('starts before another ends at %s', _covered_to) WHERE _covered_to > _from AND NOT _retired
          UNION ALL
          SELECT 'gap', format('ends at %s, where no version starts and no deletion is known', _end)
          WHERE NOT _retired AND NOT _tombstone AND _to >= _from AND _end IS NOT NULL AND coalesce(_next_from > _end, true)
            AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind ${is deletion} AND ${slot} = s._end)
          UNION ALL
          SELECT 'wrong flag', CASE WHEN _end IS NULL THEN 'is open but not marked current' ELSE 'is marked current but has ended' END
          WHERE _flagged IS DISTINCT FROM (_end IS NULL)
          UNION ALL
          SELECT 'wrong flag', format('has status %s', _status)
          WHERE ${has status} AND _end IS NOT NULL AND NOT _tombstone AND _status IS DISTINCT FROM 'C'
            AND _status IS DISTINCT FROM CASE WHEN _retired OR _followed THEN 'H' ELSE 'D' END
          UNION ALL
          SELECT 'wrong version number', format('has number %s', coalesce(_number::text, 'NULL'))
          WHERE ${has number} AND NOT _tombstone AND _number IS DISTINCT FROM CASE WHEN NOT _retired THEN _position END
        ) p (problem, detail)
        """,
        "periods",
        periods(terms),
        "slot",
        terms.slot("l._at"),
        "has status",
        String.valueOf(dimension.has(Service.STATUS)),
        "has number",
        String.valueOf(dimension.has(Service.VERSION)));
  }
}
