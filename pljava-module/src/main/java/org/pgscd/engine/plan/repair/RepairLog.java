package org.pgscd.engine.plan.repair;

import java.util.List;
import org.pgscd.engine.plan.merge.RunLog;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;

/**
 * Logs a repair as a run. It needs the variables started_at, and undone, which is 0 unless it is an
 * undo.
 */
record RepairLog(DimensionSql db) {
  /** The operation is an expression. */
  List<Step> end(String operation) {
    RunLog log = new RunLog(db);
    return new Steps()
        .then(log.countRows())
        .then(
            new Step.Run(
                "Log the run.",
                db.sql(
                        """
                        SELECT scd._end_repair(${label}, @run, ${operation}, @undone, @run_time, @started_at, @@present = 0,
                                               @@added + @@written + @@removed > 0, @inserted, @updated, @deleted)
                        """)
                    .with("operation", db.text(operation))))
        .then(db.ledger().expire())
        .then(db.let("A repair reads no source rows.", "SELECT 0 AS rejected"))
        .then(log.result("@run::bigint", "0"));
  }
}
