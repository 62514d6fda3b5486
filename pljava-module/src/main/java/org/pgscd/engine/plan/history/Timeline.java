package org.pgscd.engine.plan.history;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.PeriodSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.WorkTable;

/**
 * Rules 1 to 3: puts a key's observations in order, picks the winners, fills in their values and
 * cuts them into stretches. It starts from a table named candidate, and has only the stages that
 * its declaration needs.
 *
 * <p>An observation that does not count is _excluded: "void" for now, or "lost" once another has
 * replaced it. Of those that count, the last in each slot is _visible. A _stretch is a longest
 * series of visible ones with equal tracked values, and is a version if they are live.
 */
public final class Timeline {
  private static final String WHOLE = " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";

  private final DimensionSql db;
  private final TimeRules rules;
  private final Dimension dimension;
  private final Pipeline pipeline;
  private final Winners winners;
  private final Inheritance inheritance;
  private final Repeats repeats;
  private final String live;

  public Timeline(DimensionSql db, TimeRules rules, Columns candidate) {
    this.db = db;
    this.rules = rules;
    dimension = db.dimension();
    pipeline = new Pipeline("candidate", candidate.names());
    winners = new Winners(db, rules, pipeline);
    inheritance = new Inheritance(db, rules, pipeline);
    repeats = new Repeats(db, rules, pipeline);
    live = db.text("_kind ${is live}");
  }

  /** The observations of a history at their places, with their values. */
  Pipeline resolved(WorkTable history) {
    rules.place(pipeline);
    winners.pick();
    inheritance.inherit();
    if (dimension.history() && !dimension.addedLater().isEmpty()) {
      // A newer column is not filled in across a pin.
      joinMarks(history);
    }
    inheritance.fill(startsStretch(dimension.borrowedFromRows()));
    return pipeline;
  }

  /**
   * The whole timeline.
   *
   * @param marks the history, if it has marks that pin or move a version's start
   */
  Pipeline cut(@Nullable WorkTable marks) {
    rules.place(pipeline);
    if (rules.endings().isEmpty()) {
      winners.pick();
    }
    inheritance.inherit();
    inheritance.confirm();
    if (marks != null) {
      joinMarks(marks);
    }
    rules
        .endings()
        .ifPresent(
            endings -> {
              endings.accept(pipeline);
              winners.pick();
            });
    inheritance.fill(startsStretch(dimension.borrowedFromRows()));
    if (pipeline.has("_pinned")) {
      hideForerunners();
    }
    return stretches();
  }

  /**
   * The same for rows that are later than all that is stored. It is wrong where one replaces
   * another, and then one of them _collides.
   */
  public Pipeline ofLaterRows() {
    rules.placeLaterRows(pipeline);
    boolean mayRepeat =
        rules.storesOnlyChanges()
            && (dimension.inherits() || !dimension.withRole(Role.IGNORE, Role.FIXED).isEmpty());
    if (db.periods().coarse() || rules.sharesTimes() || mayRepeat) {
      winners.pickAmongLaterRows();
    } else {
      pipeline.stage(
          "judged",
          "Each is the only one of its time.",
          Map.of("_visible", "true", "_excluded", "NULL::text"),
          "");
    }
    inheritance.inherit();
    return stretches();
  }

  /** The same for keys that have one live row and nothing stored, which needs no sort. */
  public Pipeline ofSingleRows() {
    Map<String, String> values = new HashMap<>(onlyStretch());
    values.put("_from", db.periods().firstStart("_at"));
    values.put("_starts_stretch", "true");
    values.put("_visible", "true");
    values.put("_end", db.periods().time(null));
    values.put(
        dimension.history() ? "_next_kind" : "_last_deletion_at",
        dimension.history() ? "NULL::text" : db.periods().time(null));
    pipeline.stage("stretched", "Each is its key's one version.", values, "");
    return pipeline;
  }

  private String inOrder() {
    return "PARTITION BY "
        + db.term("key")
        + Sql.when(pipeline.has("_next_at"), ", _visible")
        + " ORDER BY "
        + visibleOrder(db);
  }

  /**
   * The order of visible observations. Only in type 1 can a live one and a deletion share a time.
   */
  static String visibleOrder(DimensionSql db) {
    return !db.dimension().history() && db.options().deletes()
        ? db.text("_at, _kind ${is deletion}")
        : "_at";
  }

  /**
   * Whether an observation starts a stretch, judged by some attributes, in a window w over the
   * visible ones.
   */
  private String startsStretch(List<Attribute> tracked) {
    return Sql.any(
        Sql.when(pipeline.has("_pinned"), "_pinned"),
        "NOT " + live,
        Alias.BARE.differsFromPrevious(tracked, live));
  }

  private void joinMarks(WorkTable history) {
    Map<String, String> values = new HashMap<>(Map.of("_floor", "f._at"));
    if (dimension.history()) {
      values.put("_pinned", "l._at IS NOT NULL");
      values.put("_has_row", "num_nulls(s._stored, s._row_from) = 0 OR r._at IS NOT NULL");
    }
    pipeline.join(
        "marked",
        "A pin keeps a version apart from an equal one. A floor keeps the earlier start of an inferred member that a real version took over.",
        values,
        db.sql(
"""
                LEFT JOIN (SELECT DISTINCT ${key}, _at FROM ${history} WHERE _kind = 'pin') l ON ${l is s} AND l._at = ${slot}
                LEFT JOIN (SELECT DISTINCT ${key}, ${own slot} AS _at FROM ${history} WHERE _row_from IS NOT NULL) r ON ${r is s} AND r._at = ${slot}
LEFT JOIN (SELECT ${key}, coalesce(_version_from, _at) AS _at FROM ${history} WHERE _kind IN ('placeholder', 'floor')) f ON ${f is s}
                """)
            .with("history", history)
            .with("slot", db.periods().slot("s._at"))
            .with("own slot", db.periods().slot("_at"))
            .with("r is s", db.sameKey("r", "s"))
            .with("f is s", db.sameKey("f", "s")));
  }

  /** Hides the equal observations just before a pinned version, which would else move its start. */
  private void hideForerunners() {
    String differs = Alias.BARE.differsFromPrevious(dimension.withRole(Role.TRACK), live);
    pipeline.stage(
        "neighboured",
        "Compare each with the one before.",
        Map.of("_unlike", "(NOT " + live + " OR " + differs + ")"),
        inOrder());
    pipeline.stage(
        "grouped",
        "Number the runs of equal observations.",
        Map.of(
            "_equals",
            "count(*) FILTER (WHERE _unlike OR _pinned) OVER w",
            "_foreruns",
            "coalesce(lead(_pinned AND NOT _unlike) OVER w, false)"),
        inOrder() + Pipeline.RUNNING);
    pipeline.stage(
        "shown",
        "Hide a run that leads up to an equal pinned version, unless it has a row.",
        Map.of(
            "_visible",
            "_visible AND NOT (bool_or(_foreruns) OVER w AND NOT bool_or(_pinned OR _has_row) OVER w)"),
        "PARTITION BY " + db.term("key") + ", _visible, _equals");
  }

  private Pipeline stretches() {
    boolean dropsRepeats = pipeline.has("_next_at") && rules.storesOnlyChanges();
    if (dropsRepeats && !dimension.history() && !rules.findsRunsByTime()) {
      repeats.hide(inOrder());
    }
    Map<String, String> values = new HashMap<>();
    String newest =
        "coalesce(_visible AND %1$s AND _at = max(_at) FILTER (WHERE %1$s) OVER w, false)"
            .formatted(live);
    if (dimension.history()) {
      values.put(
          "_starts_stretch", "_visible AND " + startsStretch(dimension.withRole(Role.TRACK)));
    } else {
      values.put("_starts_stretch", newest);
      values.put("_last_deletion_at", "max(_at) FILTER (WHERE NOT " + live + ") OVER w");
    }
    if (!dimension.withRole(Role.OVERWRITE).isEmpty()) {
      values.put("_newest", newest);
    }
    if (!dimension.withRole(Role.FIXED).isEmpty()) {
      values.put("_oldest", newest.replace("max(", "min("));
    }
    if (!pipeline.has("_next_at")) {
      values.put("_collides", "lag(_at) OVER w = _at");
    } else if (dropsRepeats && !pipeline.has("_repeats")) {
      values.put("_repeats", repeats.condition());
    }
    boolean whole =
        values.keySet().stream()
            .anyMatch(List.of("_last_deletion_at", "_newest", "_oldest")::contains);
    pipeline.stage(
        "compared",
        "Find where the tracked values change.",
        values,
        inOrder() + (whole ? WHOLE : " ROWS CURRENT ROW"));
    pipeline.stage(
        "stretched",
        "Number the stretches, and give each its start.",
        dimension.history() ? numbers() : onlyStretch(),
        dimension.history() ? inOrder() + Pipeline.RUNNING : "");
    return pipeline;
  }

  private Map<String, String> numbers() {
    PeriodSql periods = db.periods();
    String number =
        "count(*) FILTER (WHERE _starts_stretch AND "
            + live
            + ") OVER w"
            + Sql.when(pipeline.has("_skipped"), " + coalesce(max(_skipped) OVER w, 0)");
    String opened = "max(_at) FILTER (WHERE _starts_stretch) OVER w";
    String from = periods.slot(opened);
    String first = periods.firstStart(opened);
    if (pipeline.has("_pinned")) {
      from =
          "CASE WHEN %s = 1 AND NOT bool_or(_pinned AND %s) OVER w THEN least(_floor, %s) ELSE %s END"
              .formatted(number, live, first, from);
    } else if (!first.equals(from)) {
      // A current row that stands in for its key's history keeps its start.
      from =
          "CASE WHEN %s = 1%s THEN %s ELSE %s END"
              .formatted(
                  number,
                  Sql.when(pipeline.has("_table"), " AND count(_table) OVER w = 0"),
                  first,
                  from);
    }
    Map<String, String> values =
        new HashMap<>(
            Map.of(
                "_stretch",
                "count(*) FILTER (WHERE _starts_stretch) OVER w",
                "_number",
                number,
                "_from",
                from));
    if (pipeline.has("_row_from")) {
      // An entry may borrow from an earlier row than its own, once a late row has split its
      // version.
      values.put("_stored_from", "CASE WHEN _row_from IS NOT NULL THEN max(_row_from) OVER w END");
    }
    if (!dimension.withRole(Role.UPDATE_LATEST).isEmpty()) {
      values.put("_closes", "_visible AND lead(_starts_stretch) OVER w IS NOT FALSE");
    }
    return values;
  }

  /** In type 1 the key's last live observation stands for its one version. */
  private Map<String, String> onlyStretch() {
    return Map.of(
        "_stretch", "1::bigint", "_number", "1::bigint", "_from", db.periods().time("-infinity"));
  }
}
