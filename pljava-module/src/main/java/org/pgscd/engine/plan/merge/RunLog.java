package org.pgscd.engine.plan.merge;

import org.pgscd.engine.plan.source.Backfills;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.upkeep.PrunePlan;
import org.pgscd.engine.sql.Step;

/** Begins and ends a run: its number, its time, its counts and its row in scd.run. */
public record RunLog(DimensionSql db) {
  public Step countRows() {
    return db.count(
        "See whether the dimension has rows.",
        "SELECT count(*) AS @=present FROM (SELECT FROM ${dimension} d WHERE ${d.member} LIMIT 1) d");
  }

  Step beginMerge() {
    boolean needsEveryRow = db.reading().findsMissing() || db.reading().incremental();
    return Step.of(
        countRows(),
        db.let(
                "Fix the run's time, or refuse one that cannot be placed.",
                """
                SELECT @=run, @=run_time, @=run_at, @=last_at, @=backfill, @=first_load, @=journaled, @=triggers, @=hidden, @=erased,
                       @=first_run, @=first_at, @=pruned_before, '[[]]' AS @=scopes, '' AS @=indexes, 0 AS @=corrected,
                       ${counters}
                FROM scd._begin_run(${label}, @as_of, @dry_run, @force, @@present = 0, ${needs every row})
                """)
            .with("counters", db.text(RowWrites.COUNTERS))
            .with("needs every row", needsEveryRow));
  }

  Step endMerge() {
    String rowsRead = Source.of(db).rowsRead();
    return Step.of(
        new Backfills(db).noteRun(),
        db.execute(
                "Log the run.",
                """
                SELECT scd._end_run(${label}, @run, @run_time, @started_at, @first_load,
                                    ${rows read}, @inserted, @updated, @deleted, @rejected, @corrected)
                """)
            .with("rows read", db.text(rowsRead)),
        Step.aside(
            "deleting the entries that were retracted before undo_for.",
            "true",
            db.ledger()::expire),
        db.options().limits().retain() == null ? Step.NONE : new PrunePlan(db).retaining(),
        result("@run", rowsRead));
  }

  /** Ends a plan with a row of scd.merge_result. */
  public Step result(String run, String rowsRead) {
    return db.leave(
            """
            SELECT ${run}::bigint AS run_id, ${label}::text AS dimension, ${rows read}::bigint AS rows_read,
                   @inserted::bigint AS inserted, @updated::bigint AS updated, @deleted::bigint AS deleted,
                   @rejected::bigint AS rejected, clock_timestamp() - @started_at::timestamptz AS elapsed
            """)
        .with("run", db.text(run))
        .with("rows read", db.text(rowsRead));
  }
}
