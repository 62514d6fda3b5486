package org.pgscd.engine.plan.source;

import java.util.Map;
import java.util.Set;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;

/**
 * The stages of the {@link Timeline} for a source with loaded_at whose deletions are times. A row
 * that is loaded again after its deletion reopens the key, although its effective_at has not moved.
 */
record Undeletes(DimensionSql db, Pipeline pipeline) {

  void place() {
    String byKey = db.text("PARTITION BY ${key}, _excluded");
    boolean atLoad = db.ledger().placesAtLoad();
    String loadedAt = db.text("_loaded_at::${time}");
    pipeline.stage(
        "after_deletions",
        "Find the latest deletion that was loaded before each row, and the time of the row that it ended.",
        Map.of(
            "_deleted_at", "max(_stated_at) FILTER (WHERE _kind = 'deleted') OVER w",
            "_deleted_row_at", "max(_row_at) FILTER (WHERE _kind = 'deleted') OVER w",
            "_last_load",
                "lead(true) OVER (%s, _kind, _stated_at ORDER BY _loaded_at NULLS FIRST) IS NULL"
                    .formatted(byKey)),
        byKey
            + " ORDER BY _loaded_at NULLS FIRST, _kind = 'deleted', _stated_at"
            + Pipeline.RUNNING);
    pipeline.stage(
        "before_successors",
        "Find what follows each row: a deletion that was loaded after it, or a row with a later time.",
        Map.of(
            "_later_deletions",
            "array_agg(_stated_at) FILTER (WHERE _kind = 'deleted' AND _last_load) OVER w",
            "_followed_at",
            "min(_stated_at) FILTER (WHERE _kind = 'live') OVER (%s ORDER BY _stated_at DESC GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"
                .formatted(byKey),
            "_loaded_before",
            "min(coalesce(_deleted_at, '-infinity')) FILTER (WHERE _kind = 'live') OVER (%s, _stated_at) < _deleted_at"
                .formatted(byKey)),
        byKey + " ORDER BY _loaded_at DESC NULLS LAST, _kind <> 'deleted'" + Pipeline.RUNNING);
    pipeline.forget(Set.of("_later_deletions"));
    pipeline.stage(
        "undeleting",
        "Only the very row that was deleted undeletes. Any other is a late row.",
        Map.of(
            "_undeletes",
            """
            (_kind = 'live' AND _deleted_at >= _stated_at AND (_loaded_before OR _deleted_row_at = _stated_at)
             AND coalesce(least(_followed_at, (SELECT min(t) FROM unnest(_later_deletions) t WHERE t >= _deleted_at)) > %s, true)) IS TRUE"""
                .formatted(atLoad ? "greatest(_deleted_at, " + loadedAt + ")" : "_deleted_at")),
        "");
    if (atLoad) {
      pipeline.stage(
          "undeleted",
          "It takes effect when it was first loaded again.",
          Map.of(
              "_at",
              "CASE WHEN _undeletes THEN greatest(_stated_at, min(%s) OVER w) WHEN _kind = 'live' THEN _stated_at ELSE _at END"
                  .formatted(loadedAt)),
          byKey + ", _undeletes, _stated_at, _deleted_at");
    }
    pipeline.stage(
        "cancelled",
        "A deletion that is taken back before it takes effect does not count.",
        Map.of(
            "_excluded",
            "coalesce(_excluded, CASE WHEN _kind = 'deleted' AND _at <= max(_deleted_at) FILTER (WHERE _undeletes) OVER w THEN 'void' END)"),
        byKey + " ORDER BY _at, _kind = 'deleted'" + Pipeline.RUNNING);
  }

  /** For a first load, which leaves such rows to the general rules. */
  void flagAsFlawed() {
    String earlier = "lag(_loaded_at) OVER w";
    pipeline.stage(
        "in_load_order",
        "Look for a deletion that was loaded before the row that it follows.",
        Map.of(
            "_flawed",
            "_flawed OR _kind = 'deleted' AND coalesce(_loaded_at %s %s, %2$s IS NOT NULL)"
                .formatted(Alias.operator(db.ledger().order().get(0), "<"), earlier)),
        db.text("PARTITION BY ${key} ORDER BY _at"));
  }
}
