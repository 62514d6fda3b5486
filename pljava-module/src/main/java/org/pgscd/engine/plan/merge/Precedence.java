package org.pgscd.engine.plan.merge;

import java.util.HashMap;
import java.util.Map;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.PeriodSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;

/**
 * The stages of the {@link Timeline} that say when each observation takes effect, and which wins.
 */
record Precedence(DimensionSql db, Pipeline pipeline) {
  private static final String FROM_A_ROW = "_kind IN ('live', 'deleted')";
  private static final String RUNNING = " ROWS UNBOUNDED PRECEDING";

  /** Gives each its _at, and the _fate of those that are replaced or do not count. */
  void settle() {
    SourceKind kind = db.kind();
    if (kind.sequenced()) {
      followSequence();
      return;
    }
    if (kind.endsBeforeRun()) {
      new TimedEndings(db, pipeline).rewind();
    }
    replaceByIdentity();
    if (kind.timing() == SourceKind.Timing.SOFT_AT_LOAD) {
      placeTurns();
    }
    if (kind.softDeletes()) {
      supersede();
    }
    if (kind.undeletes()) {
      new Undeletes(db, pipeline).place();
    }
    if (kind.restates()) {
      disregard();
    }
  }

  private String byKey(String more) {
    return "PARTITION BY "
        + Sql.list(db.term("key"), Sql.when(pipeline.has("_fate"), "_fate"), more);
  }

  /** What makes two observations one, if that is not the time when they take effect. */
  private String identity() {
    SourceKind kind = db.kind();
    if (kind.restates() || kind.endsBeforeRun()) {
      return Sql.list("_stated_at", Sql.when(kind.scoped(), db.scope(Alias.BARE)));
    }
    if (!kind.keepsEachLoad() && kind.timing() != SourceKind.Timing.STATED_OR_DELETED_AT) {
      return "";
    }
    return Sql.list(
        "_stated_at",
        kind.pairsDeletions() || !db.dimension().history() ? "_kind" : FROM_A_ROW,
        Sql.when(kind.keepsEachLoad(), "_loaded_at"),
        "CASE WHEN NOT "
            + FROM_A_ROW
            + Sql.when(kind.keepsEachLoad(), " OR _loaded_at IS NULL")
            + " THEN _at END");
  }

  private void replaceByIdentity() {
    if (!identity().isEmpty()) {
      pipeline.stage(
          "identified",
          "Of two that are one observation, the later replaces the earlier.",
          Map.of(
              "_fate",
              "CASE WHEN lead(true) OVER w"
                  + Sql.when(db.kind().reopens(), " AND " + FROM_A_ROW)
                  + " THEN 'lost' END"),
          byKey(identity())
              + " ORDER BY "
              + Sql.list(db.ledger().order("", " NULLS FIRST"), "_run NULLS FIRST"));
    }
  }

  /** Observations from before the sequence was declared have no position, and come first. */
  private void followSequence() {
    String positions = db.ledger().order("", " NULLS FIRST");
    String positioned = "_sequence1 IS NOT NULL";
    if (!db.kind().dated()) {
      pipeline.stage(
          "identified",
          "A change at or before a position that an earlier run had is ignored.",
          Map.of(
              "_fate",
              "CASE WHEN "
                  + positioned
                  + " AND _run > min(coalesce(_run, 0)) OVER w THEN 'lost' END"),
          byKey("") + " ORDER BY " + db.ledger().order("", " DESC NULLS LAST"));
      return;
    }
    String position = "ROW(" + db.ledger().order("", "") + ")";
    String order =
        " ORDER BY "
            + positions
            + ", CASE WHEN NOT "
            + positioned
            + " THEN _at END, _run NULLS FIRST";
    pipeline.stage(
        "identified",
        "Of two with one position, the later run's replaces the earlier.",
        Map.of(
            "_fate",
            "CASE WHEN "
                + positioned
                + " AND lead("
                + position
                + ") OVER w = "
                + position
                + " THEN 'lost' END"),
        byKey("") + order);
    pipeline.stage(
        "sequenced",
        "A change takes effect at the greatest time so far.",
        Map.of("_at", "max(CASE WHEN " + positioned + " THEN _stated_at ELSE _at END) OVER w"),
        byKey("") + order + RUNNING);
  }

  /** The loads of a row that is soft-deleted form a chain of turns between live and deleted. */
  private void placeTurns() {
    String chained = FROM_A_ROW + " AND (_loaded_at IS NOT NULL OR _at = _stated_at)";
    String chain =
        byKey("_stated_at, _chained") + " ORDER BY _loaded_at NULLS FIRST, _kind = 'deleted'";
    pipeline.stage(
        "chained",
        "Tell the loads of a row from what a run placed.",
        Map.of("_chained", chained),
        "");
    pipeline.stage(
        "turning",
        "Find the turns.",
        Map.of("_turns", "_chained AND _kind <> lag(_kind) OVER w"),
        chain);
    pipeline.stage(
        "counted",
        "Number them.",
        Map.of("_turn", "count(*) FILTER (WHERE _turns) OVER w"),
        chain + RUNNING);
    pipeline.stage(
        "turned",
        "Each turn takes effect when it was first loaded, and after the one before.",
        Map.of(
            "_at",
            db.text(
                """
            CASE WHEN NOT _chained THEN _at
                 ELSE greatest(max(_loaded_at::${time} - _turn * interval '1 microsecond') FILTER (WHERE _turns) OVER w, _stated_at)
                      + _turn * interval '1 microsecond' END""")),
        chain + RUNNING);
  }

  private void supersede() {
    pipeline.stage(
        "superseded",
        "A soft delete ends only its own row: one with a later time supersedes it, and its undoing too.",
        Map.of(
            "_fate",
            fate(
                FROM_A_ROW
                    + " AND _at <> _stated_at AND _stated_at < max(_stated_at) FILTER (WHERE _kind <> 'absent') OVER w",
                "void")),
        byKey("") + " ORDER BY _at");
  }

  private void disregard() {
    if (!db.kind().scoped()) {
      pipeline.stage(
          "observed",
          "An extract that rejected a key's rows says nothing of it.",
          Map.of("_fate", fate("_kind = 'unobserved'", "void")),
          "");
      return;
    }
    String scope = "jsonb_hash_extended(" + db.scope(Alias.BARE) + ", 0)";
    String elsewhere =
        "_kind IN ('absent', 'deleted') AND num_nonnulls(%s) > 0 AND %s <> (max(ARRAY[extract(epoch FROM _at), coalesce(_run, 0), %s]) FILTER (WHERE _kind = 'live') OVER w)[3]"
            .formatted(Alias.BARE.values(db.dimension().scope()), scope, scope);
    pipeline.stage(
        "observed",
        "An extract says nothing of a key whose rows it rejected, or that is, or was last, in another scope.",
        Map.of("_fate", fate("_kind = 'unobserved' OR " + elsewhere, "void")),
        byKey("") + " ORDER BY _at");
  }

  private String fate(String condition, String fate) {
    String now = "CASE WHEN " + condition + " THEN '" + fate + "' END";
    return pipeline.has("_fate") ? "coalesce(_fate, " + now + ")" : now;
  }

  /**
   * Says which are _visible.
   *
   * @param unrivalled whether to take it that no two share a time, and only note if some are
   *     _crowded
   */
  void pickWinners(boolean unrivalled) {
    SourceKind kind = db.kind();
    PeriodSql periods = db.periods();
    String counts = Sql.when(pipeline.has("_fate"), "_fate IS NULL");
    String rivalled = "lead(_at) OVER w = _at";
    boolean byTime = !kind.sequenced() && identity().isEmpty();
    // A type 1 row has no period to lose, so a deletion leaves it the values of its own time.
    String showsValues =
        !db.dimension().history() && db.options().deletes() && (kind.dated() || kind.sequenced())
            ? "_kind = 'live' AND lead(true) OVER (%s ORDER BY %s) IS NULL"
                .formatted(byKey(db.text("_at, _kind ${is live}")), strongestLast(db))
            : "";
    Map<String, String> values = new HashMap<>();
    values.put("_next_at", "lead(_at) OVER w");
    values.put(
        "_visible",
        Sql.all(
            counts,
            Sql.any(
                "coalesce("
                    + periods.slot("lead(_at) OVER w")
                    + " > "
                    + periods.slot("_at")
                    + ", true)",
                showsValues)));
    if (unrivalled) {
      values.put("_crowded", kind.sequenced() ? "_fate IS NOT NULL" : rivalled);
      values.put("_fate", "NULL::text");
    } else if (byTime || kind.reopens()) {
      values.put(
          "_fate",
          fate(
              Sql.all(
                  rivalled,
                  Sql.when(!byTime, "NOT " + FROM_A_ROW),
                  Sql.when(!showsValues.isEmpty(), "NOT (" + showsValues + ")")),
              "lost"));
    }
    if (!kind.dated()) {
      values.put(
          "_alone",
          "coalesce(" + periods.slot("lag(_at) OVER w") + " < " + periods.slot("_at") + ", true)");
    }
    pipeline.stage(
        "judged",
        "The last of each slot stands for it.",
        values,
        byKey("") + " ORDER BY _at, " + strongestLast(db));
  }

  /** The order of observations that take effect at one time. */
  static String strongestLast(DimensionSql db) {
    SourceKind kind = db.kind();
    String order = db.ledger().order("", " NULLS FIRST");
    if (kind.sequenced()) {
      return order + ", _run NULLS FIRST";
    }
    return Sql.list(
        Sql.when(
            kind.reopens(),
            "CASE WHEN NOT " + FROM_A_ROW + " THEN coalesce(_run, 0) END NULLS FIRST"),
        Sql.when(kind.restates() && kind.scoped(), "_kind = 'live'"),
        "_stated_at",
        Sql.when(kind.timing() == SourceKind.Timing.STATED_OR_DELETED_AT, "_kind = 'deleted'"),
        order,
        kind.timing() == SourceKind.Timing.SOFT_AT_LOAD ? FROM_A_ROW : "_run NULLS FIRST",
        // An adopted table's gap has no run, and nor has an observation that a row stands for.
        Sql.when(
            kind.timing() == SourceKind.Timing.STATED_OR_DELETED_AT
                || (kind.keepsEachLoad() && !kind.softDeletes()),
            FROM_A_ROW),
        Sql.when(
            kind.softDeletes() || (!db.dimension().history() && db.options().deletes()),
            "_kind = 'deleted'"));
  }
}
