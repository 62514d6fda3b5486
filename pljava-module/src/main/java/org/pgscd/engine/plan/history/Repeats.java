package org.pgscd.engine.plan.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;

/** Finds the observations of a timeline that bring nothing new, and so need not be stored. */
public record Repeats(DimensionSql db, TimeRules rules, Pipeline pipeline) {
  /**
   * In type 1 the last observation stands for the version, and a repeat must not take that place.
   */
  void hide(String inOrder) {
    pipeline.stage(
        "repeating",
        "Find the new rows that repeat the one before.",
        Map.of("_repeats", condition()),
        inOrder);
    pipeline.stage(
        "unrepeated",
        "They are not stored.",
        Map.of("_visible", "_visible AND _repeats IS NOT TRUE"),
        "");
  }

  /**
   * Whether an observation says only what the one before did, so that the times of the runs imply
   * it.
   */
  String condition() {
    Dimension dimension = db.dimension();
    String live = db.text("_kind ${is live}");
    String stillEnded = "NOT coalesce(lag(%s) OVER w, %s)".formatted(live, !dimension.history());
    if (rules.endings().isPresent()) {
      String word =
          "ROW(" + Sql.list("_kind, _ended_at", Alias.BARE.values(dimension.scope())) + ")";
      stillEnded =
          "CASE WHEN lag(true) OVER w THEN lag(%1$s) OVER w IS NOT DISTINCT FROM %1$s ELSE %2$s END"
              .formatted(word, dimension.history() ? "_kind = 'absent'" : "false");
    }
    // Only a new row gives up its own first values, and not if a later one may inherit them.
    List<Attribute> firsts = dimension.withRole(Role.IGNORE, Role.FIXED);
    String differs =
        Sql.any(
            changes(db, pipeline),
            firsts.isEmpty() || !rules.findsRunsByTime()
                ? ""
                : Sql.all(
                    Sql.any(
                        db.text("_run IS DISTINCT FROM @run"),
                        Sql.when(dimension.inherits(), "_next_at IS NOT NULL")),
                    Alias.BARE.differsFromPrevious(firsts)));
    // One that has replaced another, or lost once, is kept, since an undo lets them compete again.
    String isNew =
        rules.findsRunsByTime()
            ? ""
            : db.text(" AND _stored IS NULL AND _run = @run")
                + Sql.when(pipeline.has("_replaces"), " AND NOT _replaces");
    return "_visible AND _first_in_slot%s AND CASE WHEN %s THEN NOT (%s) ELSE %s END"
        .formatted(isNew, live, differs, stillEnded);
  }

  /** Whether an observation differs from the one before in window w, in what a row would show. */
  public static String changes(DimensionSql db, Pipeline pipeline) {
    List<String> others = new ArrayList<>(List.of(db.text("_kind ${is live}")));
    Stream.of("_unstated", "_lacks").filter(pipeline::has).forEach(others::add);
    return Alias.BARE.differsFromPrevious(
        db.dimension().withRole(Role.TRACK, Role.UPDATE_LATEST, Role.OVERWRITE),
        others.toArray(String[]::new));
  }
}
