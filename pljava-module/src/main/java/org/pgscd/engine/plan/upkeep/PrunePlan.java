package org.pgscd.engine.plan.upkeep;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Forgets older runs, rejects and no-change observations. No row of the dimension changes. */
public final class PrunePlan {
  private PrunePlan() {}

  /** Its argument is before. */
  public static List<Step> of(Dimension dimension) {
    DimensionSql terms = new DimensionSql(dimension);
    return List.of(
        terms.raiseIf(
            "@before IS NULL",
            SqlState.BAD_OPTION,
            "before is NULL",
            "'Nothing was pruned.'",
            "Give the time before which to forget."),
        new Step.Let(
            "Forget, and move the horizon that backfills may not pass.",
            terms.sql(
                """
                WITH observations AS (
                  DELETE FROM ${ledger} WHERE ctid = ANY (ARRAY(
                    ${spent}))
                  RETURNING 1),
                runs AS (DELETE FROM scd.run WHERE dimension = ${label} AND run_time < @before RETURNING run_id),
                rejects AS (DELETE FROM scd.reject WHERE dimension = ${label} AND run_id IN (TABLE runs) RETURNING 1),
                extracts AS (DELETE FROM scd._extract WHERE dimension = ${label} AND run_time < @before),
                progress AS (
                  UPDATE scd._progress SET horizon = greatest(horizon, least(@before, last_run_time))
                  WHERE dimension = ${label} AND last_run_time IS NOT NULL)
                SELECT (SELECT count(*) FROM observations) + (SELECT count(*) FROM runs) + (SELECT count(*) FROM rejects)
                       AS forgotten
                """,
                "spent",
                spent(terms))),
        new Step.Return(terms.sql("SELECT @forgotten::bigint AS forgotten")));
  }

  /**
   * The addresses of the entries that no version's period or values rest on. One stays if it holds
   * a soft delete off its time, or hides another observation of the same day.
   */
  private static String spent(DimensionSql terms) {
    Dimension dimension = terms.dimension();
    List<String> needed = new ArrayList<>();
    needed.add(
        dimension.history()
            ? "l._opens OR lead(l._at) OVER w IS NULL"
            : "l._opens OR lag(l._at) OVER w IS NULL AND " + !dimension.observed().isEmpty());
    for (Attribute attribute : dimension.attributes()) {
      if (attribute.carried().late()) {
        // Whether a NULL is filled in depends on when the NULLs began.
        String blank = "num_nulls(" + Alias.L.value(attribute) + ")";
        needed.add(blank + " IS DISTINCT FROM lag(" + blank + ") OVER w");
      }
    }
    String before = terms.sql("@before::timestamptz::${time}");
    return terms.sql(
        """
        SELECT _address
        FROM (SELECT *
              FROM (SELECT ctid AS _address, ${l.key}, _at, coalesce(_stated_at, _at) AS _stated_at,
                           ${needed} AS _needed
                    FROM ${ledger} l WHERE ${among}
                    WINDOW w AS (PARTITION BY ${l.key}${version} ORDER BY _at)) s
              WHERE _needed IS NOT TRUE
              ${superseded}) s
        WHERE _at < ${before}
          AND NOT EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind = 'deleted' AND l._stated_at = s._stated_at)
          AND NOT EXISTS (SELECT FROM ${ledger} l
                          WHERE ${l is s} AND ${l.slot} = ${s.slot} AND l._kind ${is observation} AND l._opens IS NULL
                            AND NOT (l._kind = 'live' AND l._at = s._at AND l._stated_at IS NULL))
        """,
        "before",
        before,
        "l.slot",
        terms.slot("l._at"),
        "s.slot",
        terms.slot("s._at"),
        "needed",
        Sql.join(" OR ", needed),
        // A backfill after the horizon starts from the last change before it.
        "among",
        Sql.all(
            "l._kind = 'live'",
            Sql.when(dimension.history(), "l._opens IS NOT NULL"),
            Sql.when(!dimension.options().dated() && dimension.history(), "l._at < " + before)),
        "version",
        Sql.when(dimension.history(), ", _version_from"),
        "superseded",
        Sql.when(
            dimension.history(),
            terms.sql(
                """
            UNION ALL
            SELECT ctid, ${s.key}, _at, _at, false FROM ${ledger} s
            WHERE _kind = 'live' AND _opens IS NULL AND _stated_at IS NULL
              AND EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._at = s._at AND l._opens IS NOT NULL)
            """)));
  }
}
