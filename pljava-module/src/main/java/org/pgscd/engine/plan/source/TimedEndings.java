package org.pgscd.engine.plan.source;

import java.util.Map;
import org.pgscd.engine.plan.history.Repeats;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;

/**
 * The stages of the {@link Timeline} for deletions that give their own time, in a source whose
 * other rows take the run's. The key ends then, but after its last change and no later than the
 * run.
 */
record TimedEndings(DimensionSql db, Source source) {

  /** Takes them back to the time of their runs, which is the order in which they were observed. */
  void rewind(Pipeline pipeline) {
    pipeline.stage(
        "as_observed",
        "Start from the times of the runs. A deletion from before release 3 has only the time that it was given.",
        Map.of(
            "_at", "_stated_at",
            "_ended_at", "CASE WHEN _kind = 'deleted' THEN coalesce(_ended_at, _at) END"),
        "");
  }

  void place(Pipeline pipeline) {
    String byKey = db.text("PARTITION BY ${key}, _excluded");
    String inOrder = byKey + " ORDER BY _at, " + source.strongestLast();
    pipeline.stage(
        "changing",
        "Tell changes from repeats.",
        Map.of(
            "_changes",
            Sql.any(Sql.when(pipeline.has("_pinned"), "_pinned"), Repeats.changes(db, pipeline)),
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
        inOrder + Pipeline.RUNNING);
    pipeline.stage(
        "outlived",
        "Runs that repeated the key after it had ended do not count.",
        Map.of(
            "_excluded",
            "coalesce(_excluded, CASE WHEN _kind = 'live' AND _at >= min(_at) FILTER (WHERE _ends) OVER w THEN 'void' END)"),
        byKey + " ORDER BY _stated_at DESC, _kind <> 'live'" + Pipeline.RUNNING);
  }
}
