package org.pgscd.engine.plan.repair;

import org.pgscd.engine.plan.merge.RunLog;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Step;

/** Logs a repair as a run. The argument undone is 0 unless it is an undo. */
record RepairLog(DimensionSql db) {
  /** The operation is an expression. */
  Step end(String operation) {
    RunLog log = new RunLog(db);
    return Step.of(
        log.countRows(),
        db.execute(
                "Log the run.",
                """
                SELECT scd._end_repair(${label}, @run, ${operation}, @undone, @run_time, @started_at, @@present = 0,
                                       @@added + @@written + @@removed > 0, @inserted, @updated, @deleted)
                """)
            .with("operation", db.text(operation)),
        db.ledger().expire(),
        log.result("@run", "0"));
  }
}
