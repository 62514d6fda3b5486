package org.pgscd.engine.plan.merge;

import java.util.Map;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;

/**
 * The stages of the {@link Timeline} for deletions that give their own time, in a source whose
 * other rows take the run's. The key ends then, but after its last change and no later than the
 * run.
 */
record TimedEndings(DimensionSql db, Pipeline pipeline) {
  private static final String RUNNING = " ROWS UNBOUNDED PRECEDING";

  /** Takes them back to the time of their runs, which is the order in which they were observed. */
  void rewind() {
    pipeline.stage(
        "as_observed",
        "Start from the times of the runs. A deletion from before release 3 has only the time that it was given.",
        Map.of(
            "_at", "_stated_at",
            "_ended_at", "CASE WHEN _kind = 'deleted' THEN coalesce(_ended_at, _at) END"),
        "");
  }

  void place() {
    String byKey = db.text("PARTITION BY ${key}, _fate");
    String inOrder = byKey + " ORDER BY _at, " + Precedence.strongestLast(db);
    pipeline.stage(
        "changing",
        "Tell changes from repeats.",
        Map.of(
            "_changes",
            Sql.any(Sql.when(pipeline.has("_pinned"), "_pinned"), Timeline.changes(db, pipeline)),
            "_ends",
            "_kind = 'deleted' AND lag(_kind) OVER w = 'live'"),
        inOrder);
    pipeline.stage(
        "ended",
        "A deletion takes effect at its own time, between the key's last change and its run.",
        Map.of(
            "_at",
            """
            CASE WHEN _ends THEN least(_at, greatest(_ended_at, max(_at) FILTER (WHERE _kind = 'live' AND _changes) OVER w + interval '1 microsecond'))
                 ELSE _at END"""),
        inOrder + RUNNING);
    pipeline.stage(
        "outlived",
        "Runs that repeated the key after it had ended do not count.",
        Map.of(
            "_fate",
            "coalesce(_fate, CASE WHEN _kind = 'live' AND _at >= min(_at) FILTER (WHERE _ends) OVER w THEN 'void' END)"),
        byKey + " ORDER BY _stated_at DESC, _kind <> 'live'" + RUNNING);
  }
}
