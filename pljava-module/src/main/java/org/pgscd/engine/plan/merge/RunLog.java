package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.upkeep.PrunePlan;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;

/** Begins and ends a run: its number, its time, its counts and its row in scd.run. */
public record RunLog(DimensionSql db) {
  /** Sets the variable present. */
  public Step countRows() {
    return db.count(
        "See whether the dimension has rows.",
        db.sql(
            "SELECT count(*) AS present FROM (SELECT FROM ${dimension} d WHERE ${d.member} LIMIT 1) d"),
        "present");
  }

  List<Step> beginMerge() {
    return List.of(
        countRows(),
        db.let(
            "Fix the run's time, or refuse one that cannot be placed.",
            "SELECT *, '[[]]' AS scopes, 0 AS inserted, 0 AS updated, 0 AS deleted, 0 AS rejected, 0 AS corrected, "
                + RowWrites.COUNTERS
                + " FROM scd._begin_run(${label}, @as_of, @dry_run, @force, @@present = 0)"));
  }

  List<Step> endMerge() {
    Steps steps =
        new Steps()
            .then(
                new Step.Run(
                    "Log the run.",
                    db.sql(
                            """
                        SELECT scd._end_run(${label}, @run, @run_time, @started_at, @first_load, @scopes,
                                            ${rows read}, @inserted, @updated, @deleted, @rejected, @corrected)
                        """)
                        .with("rows read", db.text(rowsRead()))));
    steps.then(db.ledger().expire());
    if (db.options().limits().retain() != null) {
      steps.then(new PrunePlan(db).retaining());
    }
    return steps.then(result("@run::bigint", rowsRead()));
  }

  List<Step> endDryRun() {
    return result("NULL::bigint", rowsRead());
  }

  private String rowsRead() {
    return Source.of(db).rowsRead();
  }

  /** Ends a plan with a row of scd.merge_result. */
  public List<Step> result(String runId, String rowsRead) {
    return db.location()
        .leave(
            db.sql(
                    """
                    SELECT ${run} AS run_id, ${label}::text AS dimension, ${rows read}::bigint AS rows_read,
                           @inserted::bigint AS inserted, @updated::bigint AS updated, @deleted::bigint AS deleted,
                           @rejected::bigint AS rejected, clock_timestamp() - @started_at::timestamptz AS elapsed
                    """)
                .with("run", db.text(runId))
                .with("rows read", db.text(rowsRead))
                .toString());
  }
}
