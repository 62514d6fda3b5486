package org.pgscd.engine.plan.merge;

import java.math.BigDecimal;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Refuses a full extract that is empty, and a run that ends too many keys with no change of their
 * own to show for it: they are missing, or a loader has flagged them, as some do during a re-sync.
 */
record MassDeletion(DimensionSql db) {
  /** No limit in percent refuses a run that touches this many keys or fewer. */
  static final int FEW_KEYS = 10;

  private static final String COUNTED = "Keys that would end";
  private static final String COMPLETE =
      "Check that the extract is complete. If it is, pass force => true";

  private boolean countsFlags() {
    return db.reading().deleted() != null
        && !db.timing().sequenced()
        && !db.reading().wholeHistory();
  }

  /** Needs the counts of {@link Guards#ofNews}. */
  Step refusals() {
    // A type 1 table cannot say which of its keys an older extract should have held.
    String backfills =
        Sql.when(!db.dimension().history() && db.reading().findsMissing(), " AND NOT @backfill");
    Step unseen =
        Step.when(
            "@@missing > 0 AND (@hidden OR @@rows_read = 0 AND NOT @force)", this::refuseUnseen);
    Step tooMany =
        Step.when("@@ending > " + FEW_KEYS + " AND NOT @force" + backfills, this::refuseTooMany);
    return db.reading().findsMissing()
        ? Step.of(unseen, tooMany)
        : countsFlags() ? tooMany : Step.NONE;
  }

  /** The keys whose last new observation ends them. */
  private Template ending() {
    return db.sql(
            """
            SELECT * FROM (SELECT DISTINCT ON (${key}) ${columns}, _ends FROM ${news} ORDER BY ${key}, ${last first}) last WHERE _ends
            """)
        .with("columns", Sql.list(db.keyAndScope().names()))
        .with(
            "last first", Sql.list("_at DESC", db.ledger().order("", " DESC NULLS LAST"), "_kind"));
  }

  private Step refuseUnseen() {
    String named = "source " + db.options().source() + " of " + db.named();
    return Step.of(
        db.raiseIf(
            "@hidden",
            SqlState.NOT_PERMITTED,
            "row security may hide keys of " + named,
            "format('%s keys that this role cannot see would end.', @@missing)",
            "Merge as the dimension's owner, or as a role with BYPASSRLS."),
        db.offenders(SqlState.WRONG_STATE, named + " is empty", COUNTED, ending(), COMPLETE + "."));
  }

  private Step refuseTooMany() {
    BigDecimal percent = db.options().limits().maxDeletePercent();
    String cause =
        !countsFlags()
            ? "missing from"
            : db.reading().findsMissing() ? "missing from or deleted in" : "deleted in";
    String hint =
        countsFlags()
            ? "Check that no loader is in the middle of a sync. If the keys are really gone, pass force => true"
            : COMPLETE;
    String message =
        "more than %s percent of the keys of %s%s are %s its source"
            .formatted(
                percent.toPlainString(),
                Sql.when(db.dimension().scoped(), "a scope of "),
                db.named(),
                cause);
    Template keys =
        db.sql("${ending} AND ${scope} IN (SELECT jsonb_array_elements(@scopes_over_limit))")
            .with("ending", ending());
    Columns counts = new Columns("_scope jsonb", "_ending bigint", "_open bigint");
    return Step.of(
        db.let(
                "Find the scopes that lose too many of their keys. A whole source is one scope.",
                """
                SELECT coalesce(jsonb_agg(_scope), '[]') AS @=scopes_over_limit
                FROM (SELECT _scope FROM (
                        ${counts}) counted
                      GROUP BY _scope HAVING sum(_ending) > ${few} AND sum(_open) * ${percent} < sum(_ending) * 100) over_limit
                """)
            .with("counts", db.location().rows(countsByScope(percent), counts))
            .with("few", FEW_KEYS)
            .with("percent", percent.toPlainString()),
        Step.when(
            "@scopes_over_limit <> '[]'",
            db.offenders(
                SqlState.WRONG_STATE,
                message,
                COUNTED,
                keys,
                hint + ", or raise max_delete_percent.")));
  }

  private Template countsByScope(BigDecimal percent) {
    return db.sql(
            """
            SELECT ${scope} AS _scope, count(*) AS _ending, 0::bigint AS _open FROM (${ending}) ending GROUP BY ${grouped}
            UNION ALL
            SELECT ${scope}, 0, count(*) FROM (SELECT ${columns} FROM ${dimension} d WHERE ${standing}${not scoped? ${enough}}) standing GROUP BY ${grouped}
            """)
        .with("ending", ending())
        .with("columns", Alias.D.selected(db.dimension().scope()))
        .with("grouped", db.dimension().scoped() ? Alias.BARE.values(db.dimension().scope()) : "()")
        .with("standing", Source.of(db).standing())
        .with("enough", db.text(enough("@@ending", percent)));
  }

  /** Counting open keys can stop once there are so many that a number is within its share. */
  static String enough(String number, BigDecimal percent) {
    return percent.signum() == 0
        ? "LIMIT 0"
        : "LIMIT ceil(" + number + " * 100.0 / " + percent.toPlainString() + ")";
  }
}
