package org.pgscd.engine.plan.history;

import java.util.HashMap;
import java.util.Map;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.PeriodSql;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;

/** Rule 1, as a stage of the {@link Timeline}: of a slot's observations, the last is _visible. */
record Winners(DimensionSql db, TimeRules rules, Pipeline pipeline) {
  private static final String SHARES_TIME = "lead(_at) OVER w = _at";

  /** Also excludes those that a stronger one of their time replaces. */
  void pick() {
    Map<String, String> values = new HashMap<>();
    if (!rules.replaceable().equals("false")) {
      String lost =
          Sql.all(
              SHARES_TIME,
              rules.replaceable(),
              Sql.when(!showsValues().isEmpty(), "NOT (" + showsValues() + ")"));
      String now = "CASE WHEN " + lost + " THEN 'lost' END";
      values.put("_excluded", pipeline.has("_excluded") ? "coalesce(_excluded, " + now + ")" : now);
    }
    stage(values);
  }

  /** Takes it that none replaces another, and notes each one that _collides with that. */
  void pickAmongLaterRows() {
    stage(
        new HashMap<>(
            Map.of(
                "_collides",
                rules.sharesTimes() ? "_excluded IS NOT NULL" : SHARES_TIME,
                "_excluded",
                "NULL::text")));
  }

  private void stage(Map<String, String> values) {
    PeriodSql periods = db.periods();
    values.put("_next_at", "lead(_at) OVER w");
    values.put(
        "_visible",
        Sql.all(
            Sql.when(pipeline.has("_excluded"), "_excluded IS NULL"),
            Sql.any(
                "coalesce(%s > %s, true)"
                    .formatted(periods.slot("lead(_at) OVER w"), periods.slot("_at")),
                showsValues())));
    if (rules.storesOnlyChanges()) {
      values.put(
          "_first_in_slot",
          "coalesce(%s < %s, true)"
              .formatted(periods.slot("lag(_at) OVER w"), periods.slot("_at")));
    }
    pipeline.stage(
        "judged",
        "The last of each slot stands for it.",
        values,
        byKey("") + " ORDER BY _at, " + rules.strongestLast());
  }

  /** A type 1 row has no period to lose, so a deletion leaves it the values of its own time. */
  private String showsValues() {
    if (db.dimension().history() || !db.options().deletes() || rules.storesOnlyChanges()) {
      return "";
    }
    String isLastRow =
        "_kind = 'live' AND lead(true) OVER (%s ORDER BY %s) IS NULL"
            .formatted(byKey("_at, _kind = 'live'"), rules.strongestLast());
    // A return hides the row of its time, unless an absence has replaced that return.
    return !rules.recordsReturns()
        ? isLastRow
        : "%s AND last_value(_kind) OVER (%s ORDER BY %s ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) <> 'reopened'"
            .formatted(isLastRow, byKey("_at"), rules.strongestLast());
  }

  private String byKey(String more) {
    return "PARTITION BY "
        + Sql.list(db.term("key"), Sql.when(pipeline.has("_excluded"), "_excluded"), more);
  }
}
