package org.pgscd.engine.plan.merge;

import java.math.BigDecimal;
import java.util.List;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.source.News;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/**
 * Refuses a full extract that is empty, and a run that ends too many keys with no change of their
 * own to show for it: they are missing, or a loader has flagged them, as some do during a re-sync.
 */
record MassDeletion(DimensionSql db) {

  private static final String COUNTED = "Keys that would end";
  private static final String COMPLETE =
      "Check that the extract is complete. If it is, pass force => true";

  private boolean findsMissingKeys() {
    return db.options().reading().onMissing() != Reading.OnMissing.KEEP;
  }

  private boolean countsFlags() {
    return db.options().reading().deleted() != null
        && !db.timing().sequenced()
        && !db.options().reading().wholeHistory();
  }

  private BigDecimal percent() {
    return db.options().limits().maxDeletePercent();
  }

  /** Needs the counts of {@link Guards#ofNews}. */
  List<Step> refusals() {
    Steps steps = new Steps();
    if (findsMissingKeys()) {
      steps.then(
          Step.when(
              "@@missing > 0 AND (@hidden OR @@rows_read = 0 AND NOT @force)",
              new Deferred(this::refuseUnseen)));
    }
    if (findsMissingKeys() || countsFlags()) {
      // A type 1 table cannot say which of its keys an older extract should have held.
      String backfills =
          Sql.when(!db.dimension().history() && findsMissingKeys(), " AND NOT @backfill");
      steps.then(
          Step.when(
              "@@ending > " + Guards.FEW_KEYS + " AND NOT @force" + backfills,
              new Deferred(this::refuseTooMany)));
    }
    return steps;
  }

  /** The keys whose last new observation ends them. */
  private Template ending() {
    return db.sql(
            """
            SELECT * FROM (SELECT DISTINCT ON (${key}) ${columns}, _ends FROM ${news} ORDER BY ${key}, ${last first}) last WHERE _ends
            """)
        .with("columns", Sql.list(db.keyAndScope().names()))
        .with("news", new News(db).table())
        .with(
            "last first", Sql.list("_at DESC", db.ledger().order("", " DESC NULLS LAST"), "_kind"));
  }

  private List<Step> refuseUnseen() {
    String named = "source " + db.options().source() + " of " + db.named();
    return List.of(
        db.raiseIf(
            "@hidden",
            SqlState.NOT_PERMITTED,
            "row security may hide keys of " + named,
            "format('%s keys that this role cannot see would end.', @@missing)",
            "Merge as the dimension's owner, or as a role with BYPASSRLS."),
        db.offenders(SqlState.WRONG_STATE, named + " is empty", COUNTED, ending(), COMPLETE + "."));
  }

  private List<Step> refuseTooMany() {
    Columns counts =
        new Columns().add("_scope", "jsonb").add("_ending", "bigint").add("_open", "bigint");
    String cause =
        !countsFlags()
            ? "missing from"
            : findsMissingKeys() ? "missing from or deleted in" : "deleted in";
    String hint =
        countsFlags()
            ? "Check that no loader is in the middle of a sync. If the keys are really gone, pass force => true"
            : COMPLETE;
    return List.of(
        new Step.Let(
            "Find the scopes that lose too many of their keys. A whole source is one scope.",
            db.sql(
                    """
                    SELECT coalesce(jsonb_agg(_scope), '[]') AS scopes_over_limit
                    FROM (SELECT _scope FROM (
                            ${counts}) counted
                          GROUP BY _scope HAVING sum(_ending) > ${few} AND sum(_open) * ${percent} < sum(_ending) * 100) over_limit
                    """)
                .with("counts", db.location().rows(countsByScope(), counts))
                .with("few", Guards.FEW_KEYS)
                .with("percent", percent().toPlainString())),
        Step.when(
            "@scopes_over_limit <> '[]'",
            db.offenders(
                SqlState.WRONG_STATE,
                "more than %s percent of the keys of %s%s are %s its source"
                    .formatted(
                        percent().toPlainString(),
                        Sql.when(db.dimension().scoped(), "a scope of "),
                        db.named(),
                        cause),
                COUNTED,
                db.sql(
                        "${ending} AND ${scope} IN (SELECT jsonb_array_elements(@scopes_over_limit))")
                    .with("ending", ending()),
                hint + ", or raise max_delete_percent.")));
  }

  private String countsByScope() {
    return db.sql(
            """
            SELECT ${scope} AS _scope, count(*) AS _ending, 0::bigint AS _open FROM (${ending}) ending GROUP BY ${grouped}
            UNION ALL
            SELECT ${scope}, 0, count(*) FROM (SELECT ${d.scope} FROM ${dimension} d WHERE ${standing}${enough}) standing GROUP BY ${grouped}
            """)
        .with("ending", ending())
        .with("d.scope", Alias.D.selected(db.dimension().scope()))
        .with("grouped", db.dimension().scoped() ? Alias.BARE.values(db.dimension().scope()) : "()")
        .with("standing", Source.of(db).standing())
        .with("enough", db.dimension().scoped() ? "" : enough(db, "@@ending", percent()))
        .toString();
  }

  /** Counting open keys can stop once there are so many that a number is within its share. */
  static String enough(DimensionSql db, String number, BigDecimal percent) {
    return percent.signum() == 0
        ? " LIMIT 0"
        : db.text(" LIMIT ceil(" + number + " * 100.0 / " + percent.toPlainString() + ")");
  }
}
