package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Fixes a run's time, refuses one that cannot be placed, and logs the run. */
public record RunClock(DimensionSql terms) {

  public List<Step> start() {
    String label = terms.options().label();
    List<Step> steps = new ArrayList<>();
    steps.add(
        new Step.Let(
            "Fix the run's time. It is later than the last run's, even on a wall clock that went back.",
            terms.sql(
                """
            SELECT run_time, run_time::${time} AS run_at, p.last_run_time, p.horizon,
                   NOT isfinite(run_time) OR run_time > clock AND @as_of IS NOT NULL AND NOT @force AS too_soon,
                   coalesce(run_time::${time} < p.last_run_time::${time}, false) AS backfill,
                   coalesce(${run slot} <= p.last_run_time::${time}, false) AS revisit,
                   is_empty AND NOT EXISTS (SELECT FROM ${ledger} WHERE NOT p.emptied) AS first_load, p.emptied,
                   row_security_active(${table}::regclass) AS filtered,
                   CASE WHEN NOT @dry_run THEN nextval('scd._run_id') END AS run_id,
                   0 AS inserted, 0 AS updated, 0 AS deleted, 0 AS rejected, 0 AS written, false AS loaded
            FROM clock_timestamp() clock,
                 (SELECT NOT EXISTS (SELECT FROM ${dimension}) AS is_empty) e,
                 LATERAL (SELECT filled AND is_empty AS emptied,
                                 CASE WHEN NOT (filled AND is_empty) THEN last_run_time END AS last_run_time, horizon
                          FROM scd._progress WHERE dimension = ${label}) p,
                 LATERAL (SELECT coalesce(@as_of::timestamptz,
                                          CASE WHEN clock::${time} <= p.last_run_time::${time}
                                               THEN (p.last_run_time::${time} + interval '1 microsecond')::timestamptz
                                               ELSE clock END) AS run_time) r
            """,
                "run slot",
                terms.slot("run_time::" + terms.term("time")),
                "table",
                Sql.literal(terms.term("dimension")))));
    steps.add(
        new Step.When(
            terms.sql("@filtered OR @too_soon OR @backfill OR @emptied"),
            terms.raiseIf(
                "@filtered",
                SqlState.NOT_PERMITTED,
                "row security hides part of dimension " + label,
                "'A merge must see every row of a key.'",
                "Merge as its owner, or as a role with BYPASSRLS."),
            terms.raiseIf(
                "@too_soon",
                SqlState.BAD_OPTION,
                "as_of for dimension " + label + " is in the future",
                "format('It is %s.', @as_of::timestamptz)",
                "Every later run would have to come after it. If you mean that, pass force => true."),
            backfillRefusal(),
            new Step.When(terms.sql("@emptied"), startOver())));
    return steps;
  }

  private Step backfillRefusal() {
    Options options = terms.options();
    String message = "cannot backfill dimension " + options.label();
    if (options.dated() == options.closesMissing()) {
      return terms.raiseIf(
          "@backfill",
          SqlState.BAD_OPTION,
          message,
          "format('Its latest run was at %s, and nothing says what that run confirmed.', @last_run_time::timestamptz)",
          "Pass a later as_of. A backfill needs either effective_at or on_missing => 'close', and not both.");
    }
    return terms.raiseIf(
        "@backfill AND @run_time::timestamptz < @horizon::timestamptz",
        SqlState.BAD_OPTION,
        message + " so far back",
        "format('What runs before %s confirmed is not known: the table was adopted, pruned or partly loaded then.', @horizon::timestamptz)",
        "Pass an as_of no earlier than that.");
  }

  /** For a table whose rows were all removed by hand: what the ledger says of them is void. */
  private List<Step> startOver() {
    List<Step> steps = new ArrayList<>();
    steps.add(
        terms.raiseIf(
            "true",
            SqlState.WARNING,
            "dimension " + terms.options().label() + " was emptied, so its history starts over",
            "'Its ledger and the times of its runs are forgotten.'",
            "To keep them, roll back and restore its rows."));
    steps.add(new Step.Run("Forget its observations.", terms.sql("DELETE FROM ${ledger}")));
    steps.add(forgetRuns());
    return steps;
  }

  public Step forgetRuns() {
    return new Step.Run(
        "Forget the times of its runs.",
        terms.sql(
            """
            WITH extracts AS (DELETE FROM scd._extract WHERE dimension = ${label})
            UPDATE scd._progress SET last_run_time = NULL, horizon = NULL, filled = false WHERE dimension = ${label}
            """));
  }

  public List<Step> finish() {
    Options options = terms.options();
    boolean undated = !options.dated();
    return List.of(
        new Step.When(
            terms.sql("NOT @dry_run"),
            new Step.Run(
                "Log the run.",
                terms.sql(
                    """
                    WITH progress AS (
                      UPDATE scd._progress
                      SET last_run_time = greatest(last_run_time, @run_time), filled = filled OR @inserted::bigint > 0${horizon}
                      WHERE dimension = ${label})${extract}
                    INSERT INTO scd.run (run_id, dimension, status, run_time, rows_read, inserted, updated, deleted, rejected,
                                         started_at, elapsed)
                    VALUES (@run_id, ${label}, 'succeeded', @run_time, @rows_read, @inserted, @updated, @deleted, @rejected,
                            @started_at, clock_timestamp() - @started_at::timestamptz)
                    """,
                    "horizon",
                    Sql.when(
                        undated && !options.closesMissing(),
                        terms.sql(",\n    horizon = @run_time")),
                    "extract",
                    Sql.when(
                        undated && options.closesMissing(),
                        terms.sql(
                            ",\nextract AS (INSERT INTO scd._extract VALUES (${label}, @run_time) ON CONFLICT DO NOTHING)"))))),
        new Step.Return(
            terms.sql(
                """
                SELECT @run_id::bigint AS run_id, ${label}::text AS dimension, @rows_read::bigint AS rows_read,
                       @inserted::bigint AS inserted, @updated::bigint AS updated, @deleted::bigint AS deleted,
                       @rejected::bigint AS rejected, clock_timestamp() - @started_at::timestamptz AS elapsed
                """)));
  }
}
