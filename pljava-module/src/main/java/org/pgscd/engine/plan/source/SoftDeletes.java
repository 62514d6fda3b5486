package org.pgscd.engine.plan.source;

import java.util.Map;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Template;

/**
 * Places soft deletes: flags that are set on a row whose effective_at does not move. The loads of
 * such a row form a chain that turns between live and deleted.
 */
record SoftDeletes(DimensionSql db, Source source) {
  /** Each turn takes effect at its loaded_at. */
  void placeAtLoadTime(Pipeline timeline) {
    String chain =
        source.byKey(timeline, "_stated_at, _chained")
            + " ORDER BY _loaded_at NULLS FIRST, _kind = 'deleted'";
    timeline.stage(
        "chained",
        "Tell the loads of a row from what a run placed.",
        Map.of("_chained", Events.FROM_A_ROW + " AND (_loaded_at IS NOT NULL OR _at = _stated_at)"),
        "");
    timeline.stage(
        "turning",
        "Find the turns.",
        Map.of("_turns", "_chained AND _kind <> lag(_kind) OVER w"),
        chain);
    timeline.stage(
        "counted",
        "Number them.",
        Map.of("_turn", "count(*) FILTER (WHERE _turns) OVER w"),
        chain + Pipeline.RUNNING);
    timeline.stage(
        "turned",
        "Each turn takes effect when it was first loaded, and after the one before.",
        Map.of(
            "_at",
            db.text(
                """
                CASE WHEN NOT _chained THEN _at
                     ELSE greatest(max(_loaded_at::${time} - _turn * interval '1 microsecond') FILTER (WHERE _turns) OVER w, _stated_at)
                          + _turn * interval '1 microsecond' END""")),
        chain + Pipeline.RUNNING);
  }

  void cancelSuperseded(Pipeline timeline) {
    timeline.stage(
        "superseded",
        "A row with a later effective_at cancels a soft delete and its undelete.",
        Source.exclude(
            timeline,
            Events.FROM_A_ROW
                + " AND _at <> _stated_at AND _stated_at < max(_stated_at) FILTER (WHERE _kind <> 'absent') OVER w",
            "void"),
        source.byKey(timeline, "") + " ORDER BY _at");
  }

  /**
   * With no loaded_at, a new row that is like its chain's last replaces it, and one that is unlike
   * it follows at the run's time. The query is part of a {@link RunTimePlacement}.
   */
  Template atRunTime(String rows, KeyHistories histories) {
    Template at =
        db.sql(
                """
                CASE WHEN chain._at IS NULL AND n._paired AND n._kind = 'deleted' THEN
                       ${after its row}
                     WHEN chain._at IS NULL THEN n._at
                     WHEN n._kind = chain._kind THEN chain._at
                     WHEN n._kind = 'deleted' OR NOT n._paired AND chain._at >= l._at THEN
                       ${after chain}
                     ELSE coalesce(chain._live_at, CASE WHEN NOT n._paired THEN n._at END) END
                """)
            .with("after its row", RunTimePlacement.after(db, "n"))
            .with("after chain", RunTimePlacement.after(db, "chain"));
    return db.sql(
            """
            SELECT * FROM (
              SELECT ${row}
              FROM (SELECT *, count(*) OVER (PARTITION BY ${key}, _at) > 1 AS _paired FROM ${rows} n) n
              LEFT JOIN last l ON ${l is n}
              LEFT JOIN (SELECT DISTINCT ON (${key}, _stated_at) ${key}, _stated_at, _at, _kind,
                                max(_at) FILTER (WHERE _kind = 'live' AND _stands) OVER (PARTITION BY ${key}, _stated_at) AS _live_at
                         FROM (SELECT *, rank() OVER (PARTITION BY ${key}, _stated_at, _at ORDER BY _run DESC NULLS LAST) = 1 AS _stands
                               FROM ${turns} WHERE _kind IN ('live', 'deleted') AND _excluded IS DISTINCT FROM 'lost') turn
                         ORDER BY ${key}, _stated_at, _at DESC, _run DESC NULLS LAST) chain
                     ON ${chain is n} AND chain._stated_at = n._at) n
            WHERE _at IS NOT NULL
            """)
        .with("row", RunTimePlacement.like(db, "n").set("_at", at))
        .with("rows", rows)
        .with("turns", turns(histories.resolved().last()))
        .with("l is n", db.sameKey("l", "n"))
        .with("chain is n", db.sameKey("chain", "n"));
  }

  /** Type 1 keeps a live row that an absence has replaced, but only for its values. */
  private Object turns(Object resolved) {
    return db.dimension().history() || !db.options().reading().fullExtract()
        ? resolved
        : db.sql(
                """
                (SELECT * FROM (SELECT *, bool_or(_kind = 'absent' AND _excluded IS NULL AND _next_at IS DISTINCT FROM _at) OVER (PARTITION BY ${key}, _at) AS _ended FROM ${resolved}) s
                 WHERE _kind <> 'live' OR NOT _ended) s""")
            .with("resolved", resolved);
  }
}
