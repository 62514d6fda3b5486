package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
 * <p>An observation's _fate is NULL if it counts, "void" if it does not for now, and "lost" if
 * another has replaced it. Of those that count, the last in each slot is _visible. One that _breaks
 * starts a _stretch, which is a version if it is live.
 */
final class Timeline {
  private static final String RUNNING = " ROWS UNBOUNDED PRECEDING";
  private static final String WHOLE = " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";

  private final DimensionSql db;
  private final Dimension dimension;
  private final Pipeline pipeline;
  private final Precedence precedence;
  private final String live;

  Timeline(DimensionSql db, Columns candidate) {
    this.db = db;
    dimension = db.dimension();
    pipeline = new Pipeline("candidate", candidate.names());
    precedence = new Precedence(db, pipeline);
    live = db.text("_kind ${is live}");
  }

  /** The observations with their fates and values. */
  Pipeline resolved() {
    precedence.settle();
    precedence.pickWinners(false);
    new Inheritance(db, pipeline).inherit();
    new Inheritance(db, pipeline).fill(breaks(dimension.shared()));
    return pipeline;
  }

  /**
   * The whole timeline.
   *
   * @param marks the history, if it has marks that pin or move a version's start
   */
  Pipeline cut(@Nullable WorkTable marks) {
    precedence.settle();
    // Where a timed ending falls depends on which observations were changes.
    boolean endsBeforeRun = db.kind().endsBeforeRun();
    if (!endsBeforeRun) {
      precedence.pickWinners(false);
    }
    Inheritance inheritance = new Inheritance(db, pipeline);
    inheritance.inherit();
    if (marks != null) {
      joinMarks(marks);
    }
    if (endsBeforeRun) {
      new TimedEndings(db, pipeline).place();
      precedence.pickWinners(false);
    }
    inheritance.fill(breaks(dimension.shared()));
    if (pipeline.has("_pinned")) {
      hideForerunners();
    }
    return stretches();
  }

  /**
   * The same for a first load. Where two observations are rivals it is wrong, and one is _crowded.
   */
  Pipeline cutUnrivalled() {
    if (db.kind().sequenced()) {
      precedence.settle();
    } else if (db.kind().undeletes()) {
      new Undeletes(db, pipeline).flagAsFlawed();
    }
    if (db.periods().coarse() || db.kind().sequenced()) {
      precedence.pickWinners(true);
    } else {
      pipeline.stage(
          "judged",
          "Take each for the winner of its time.",
          Map.of("_visible", "true", "_fate", "NULL::text"),
          "");
    }
    new Inheritance(db, pipeline).inherit();
    return stretches();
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
  private String breaks(List<Attribute> tracked) {
    return Sql.any(
        Sql.when(pipeline.has("_pinned"), "_pinned"),
        "NOT " + live,
        Alias.BARE.differsFromPrevious(tracked, live));
  }

  private void joinMarks(WorkTable history) {
    Map<String, String> values = new HashMap<>(Map.of("_floor", "f._at"));
    if (dimension.history()) {
      values.put("_pinned", "l._at IS NOT NULL");
    }
    pipeline.join(
        "marked",
        "A pin keeps a version apart from an equal one. A floor is the start of a former placeholder.",
        values,
        db.sql(
                """
                LEFT JOIN (SELECT DISTINCT ${key}, _at FROM ${history} WHERE _kind = 'pin') l ON ${l is s} AND l._at = ${slot}
                LEFT JOIN (SELECT ${key}, coalesce(_version_from, _at) AS _at FROM ${history} WHERE _kind IN ('placeholder', 'floor')) f ON ${f is s}
                """)
            .with("history", history)
            .with("slot", db.periods().slot("s._at"))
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
        inOrder() + RUNNING);
    pipeline.stage(
        "shown",
        "Hide a run that leads up to an equal pinned version, unless it has a row.",
        Map.of(
            "_visible",
            "_visible AND NOT (bool_or(_foreruns) OVER w AND NOT bool_or(_pinned OR _owner IS NOT NULL) OVER w)"),
        "PARTITION BY " + db.term("key") + ", _visible, _equals");
  }

  private Pipeline stretches() {
    Map<String, String> values = new HashMap<>();
    String newest =
        "coalesce(_visible AND %1$s AND _at = max(_at) FILTER (WHERE %1$s) OVER w, false)"
            .formatted(live);
    if (dimension.history()) {
      values.put("_breaks", "_visible AND " + breaks(dimension.withRole(Role.TRACK)));
    } else {
      values.put("_breaks", newest);
      values.put("_last_deletion_at", "max(_at) FILTER (WHERE NOT " + live + ") OVER w");
    }
    if (!dimension.withRole(Role.OVERWRITE).isEmpty()) {
      values.put("_newest", newest);
    }
    if (!dimension.withRole(Role.FIXED).isEmpty()) {
      values.put("_oldest", newest.replace("max(", "min("));
    }
    if (!pipeline.has("_next_at")) {
      values.put("_crowded", "lag(_at) OVER w = _at");
    } else if (!db.kind().dated() && !db.kind().sequenced()) {
      values.put("_repeats", repeats());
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
        dimension.history() ? inOrder() + RUNNING : "");
    return pipeline;
  }

  /**
   * Whether an observation says only what the one before did, so that the times of the runs imply
   * it.
   */
  private String repeats() {
    String stillEnded = "NOT coalesce(lag(%s) OVER w, %s)".formatted(live, !dimension.history());
    if (db.kind().endsBeforeRun()) {
      String word =
          "ROW(" + Sql.list("_kind, _ended_at", Alias.BARE.values(dimension.scope())) + ")";
      stillEnded =
          "CASE WHEN lag(true) OVER w THEN lag(%1$s) OVER w IS NOT DISTINCT FROM %1$s ELSE %2$s END"
              .formatted(word, dimension.history() ? "_kind = 'absent'" : "false");
    }
    return "_visible AND _alone AND CASE WHEN %s THEN NOT (%s) ELSE %s END"
        .formatted(live, changes(db, pipeline), stillEnded);
  }

  /** Whether an observation differs from the one before in window w, in what a row would show. */
  static String changes(DimensionSql db, Pipeline pipeline) {
    List<String> others = new ArrayList<>(List.of(db.text("_kind ${is live}")));
    Stream.of("_unstated", "_lacks").filter(pipeline::has).forEach(others::add);
    return Alias.BARE.differsFromPrevious(
        db.dimension().withRole(Role.TRACK, Role.UPDATE_LATEST, Role.OVERWRITE),
        others.toArray(String[]::new));
  }

  private Map<String, String> numbers() {
    PeriodSql periods = db.periods();
    String number =
        "count(*) FILTER (WHERE _breaks AND "
            + live
            + ") OVER w"
            + Sql.when(pipeline.has("_skipped"), " + coalesce(max(_skipped) OVER w, 0)");
    String opened = "max(_at) FILTER (WHERE _breaks) OVER w";
    String from = periods.slot(opened);
    String first = periods.firstStart(opened);
    if (pipeline.has("_pinned")) {
      from =
          "CASE WHEN %s = 1 AND NOT bool_or(_pinned AND %s) OVER w THEN least(_floor, %s) ELSE %s END"
              .formatted(number, live, first, from);
    } else if (!first.equals(from)) {
      from = "CASE WHEN %s = 1 THEN %s ELSE %s END".formatted(number, first, from);
    }
    Map<String, String> values =
        new HashMap<>(
            Map.of(
                "_stretch",
                "count(*) FILTER (WHERE _breaks) OVER w",
                "_number",
                number,
                "_from",
                from));
    if (pipeline.has("_owner")) {
      // An entry may borrow from an earlier row than its own, once a late row has split its
      // version.
      values.put("_claim", "CASE WHEN _owner IS NOT NULL THEN max(_owner) OVER w END");
    }
    if (!dimension.withRole(Role.UPDATE_LATEST).isEmpty()) {
      values.put("_closes", "_visible AND lead(_breaks) OVER w IS NOT FALSE");
    }
    return values;
  }

  /** In type 1 the key's last live observation stands for its one version. */
  private Map<String, String> onlyStretch() {
    return Map.of(
        "_stretch", "1::bigint", "_number", "1::bigint", "_from", db.periods().time("-infinity"));
  }
}
