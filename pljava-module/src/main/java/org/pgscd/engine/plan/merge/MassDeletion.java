package org.pgscd.engine.plan.merge;

import java.math.BigDecimal;
import java.util.List;
import org.pgscd.engine.definition.Options;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.WorkTable;

/** Refuses a full extract that is empty, or that lacks too many keys. */
record MassDeletion(DimensionSql db, WorkTable batch) {
  private static final String UNSEEN =
      "@@absent > 0 AND (@hidden OR @@rows_read = 0 AND NOT @force)";

  /** Runs steps only if {@link #refusals} would let them. */
  List<Step> ifHarmless(List<Step> steps) {
    return !db.kind().closes()
        ? steps
        : List.of(findThinned(), Step.when("@thinned = '[]' AND NOT (" + UNSEEN + ")", steps));
  }

  List<Step> refusals() {
    if (!db.kind().closes()) {
      return List.of();
    }
    Options options = db.options();
    String percent = options.limits().maxDeletePercent().toPlainString();
    String absent = "SELECT * FROM " + batch + " s WHERE " + Absences.ENDING;
    String counted = "Keys that would end";
    String hint = "Check that the extract is complete. If it is, pass force => true";
    return List.of(
        Step.when(
            UNSEEN,
            db.raiseIf(
                "@hidden",
                SqlState.NOT_PERMITTED,
                "row security may hide keys of source " + options.source() + " of " + db.named(),
                "format('%s keys that this role cannot see would end.', @@absent)",
                "Merge as the dimension's owner, or as a role with BYPASSRLS."),
            db.offenders(
                SqlState.WRONG_STATE,
                "source " + options.source() + " of " + db.named() + " is empty",
                counted,
                absent,
                hint + ".")),
        findThinned(),
        Step.when(
            "@thinned <> '[]'",
            db.offenders(
                SqlState.WRONG_STATE,
                "more than "
                    + percent
                    + " percent of the keys of "
                    + Sql.when(db.kind().scoped(), "a scope of ")
                    + db.named()
                    + " are missing from its source",
                counted,
                absent
                    + " AND "
                    + db.scope(Alias.S)
                    + db.text(" IN (SELECT jsonb_array_elements(@thinned))"),
                hint + ", or raise max_delete_percent.")));
  }

  /** Sets the variable thinned, which starts as an empty list. */
  private Step findThinned() {
    return Step.when(
        // A type 1 table cannot say which of its keys an older extract should have held.
        "@@absent > 10 AND NOT @force" + Sql.when(!db.dimension().history(), " AND NOT @backfill"),
        new Step.Let(
            "Find the scopes that lack too many of their keys. A whole extract is one scope.",
            db.sql(
                    """
                        SELECT coalesce(jsonb_agg(_scope), '[]') AS thinned
                        FROM (SELECT _scope FROM (
                                ${counts}) s
                              GROUP BY _scope HAVING sum(_absent) > 10 AND sum(_open) * ${percent} < sum(_absent) * 100) s
                        """)
                .with(
                    "counts",
                    db.venue()
                        .rows(
                            countsByScope(),
                            new Columns()
                                .add("_scope", "jsonb")
                                .add("_absent", "bigint")
                                .add("_open", "bigint")))
                .with("percent", db.options().limits().maxDeletePercent().toPlainString())));
  }

  private String countsByScope() {
    BigDecimal percent = db.options().limits().maxDeletePercent();
    return db.sql(
            """
            SELECT ${s.scope} AS _scope, count(*) AS _absent, 0::bigint AS _open FROM ${batch} s WHERE ${ending} GROUP BY ${grouped}
            UNION ALL
            SELECT ${s.scope}, 0, count(*) FROM (SELECT ${d.scope} FROM ${dimension} d WHERE ${standing}${enough}) s GROUP BY ${grouped}
            """)
        .with("ending", Absences.ENDING)
        .with("s.scope", db.scope(Alias.S))
        .with("d.scope", Alias.D.selected(db.dimension().scope()))
        .with("grouped", db.kind().scoped() ? Alias.S.values(db.dimension().scope()) : "()")
        .with("batch", batch)
        .with("standing", new KnownRows(db).standing())
        .with("enough", db.kind().scoped() ? "" : enough(db, "@@absent", percent))
        .toString();
  }

  /** Counting open keys can stop once there are so many that a number is within its share. */
  static String enough(DimensionSql db, String number, BigDecimal percent) {
    return percent.signum() == 0
        ? " LIMIT 0"
        : db.text(" LIMIT ceil(" + number + " * 100.0 / " + percent.toPlainString() + ")");
  }
}
