package org.pgscd.engine.plan.merge;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.source.Absences;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Refuses a full extract that is empty, and a run that ends too many keys with no change of their
 * own to show for it: they are missing, or a loader has flagged them, as some do during a re-sync.
 */
record MassDeletion(DimensionSql db, Source source, SourceRows rows, WorkTable batch) {
  private static final String UNSEEN =
      "@@absent > 0 AND (@hidden OR @@rows_read = 0 AND NOT @force)";
  private static final String COUNTED = "Keys that would end";
  private static final String HINT =
      "Check that the extract is complete. If it is, pass force => true";

  private boolean countsDeletions() {
    return rows.table().deleted() != null && !source.ordersDeletions();
  }

  private String absent() {
    return "(SELECT * FROM " + batch + " WHERE " + Absences.ENDING + ")";
  }

  /** Runs steps, for a batch of appends, only if no refusal could follow. */
  List<Step> ifHarmless(List<Step> steps) {
    // A flagged row is appended only if its time is later.
    List<Step> checked =
        countsDeletions() && (!source.statesTimes() || rows.hasRowTime())
            ? List.of(Step.when("@@deleted <= " + Guards.FEW_KEYS + " OR @force", steps))
            : steps;
    return !source.endsMissingKeys()
        ? checked
        : List.of(
            findScopesOverLimit(absent(), "@@absent"),
            Step.when("@scopes_over_limit = '[]' AND NOT (" + UNSEEN + ")", checked));
  }

  /** Refuses an extract that is empty, or that the caller may see only part of. */
  List<Step> refuseUnseen() {
    String named = "source " + db.options().source() + " of " + db.named();
    return !source.endsMissingKeys()
        ? List.of()
        : List.of(
            Step.when(
                UNSEEN,
                db.raiseIf(
                    "@hidden",
                    SqlState.NOT_PERMITTED,
                    "row security may hide keys of " + named,
                    "format('%s keys that this role cannot see would end.', @@absent)",
                    "Merge as the dimension's owner, or as a role with BYPASSRLS."),
                db.offenders(
                    SqlState.WRONG_STATE,
                    named + " is empty",
                    COUNTED,
                    "SELECT * FROM " + absent() + " s",
                    HINT + ".")));
  }

  /** Comes once the differences are counted. */
  List<Step> refuseTooMany(WorkTable change) {
    if (!countsDeletions()) {
      return !source.endsMissingKeys()
          ? List.of()
          : refusal(absent(), "@@absent", "missing from its source", HINT);
    }
    WorkTable ending = db.workTable("ending", db.keyAndScope());
    return List.of(
        Step.when(
            "@@absent + @@deleted > " + Guards.FEW_KEYS + " AND NOT @force",
            new Steps()
                .then(
                    db.joiningByHash(
                        List.of(
                            db.fill(
                                "Find the keys that end with no later effective_at.",
                                ending,
                                missingOrFlagged(change)))))
                .then(
                    db.count(
                        "Count them.",
                        db.sql("SELECT count(*) AS ending FROM ${ending}").with("ending", ending),
                        "ending"))
                .then(
                    refusal(
                        ending,
                        "@@ending",
                        Sql.when(source.endsMissingKeys(), "missing from or ")
                            + "deleted in its source",
                        "Check that no loader is in the middle of a sync. If the keys are really gone, pass force => true"))));
  }

  private Template missingOrFlagged(WorkTable change) {
    Columns.Row current = db.keyAndScope().row();
    Stream.concat(db.dimension().key().stream(), db.dimension().scope().stream())
        .forEach(attribute -> current.set(Alias.BARE.value(attribute), Alias.D.value(attribute)));
    return db.sql(
            """
            SELECT ${named} FROM ${absent} s
            UNION ALL
            SELECT ${current}
            FROM (SELECT ${key}, max(${row time}) AS _row_at FROM ${batch}
                  WHERE _kind = 'deleted' AND _problem IS NULL
                    AND (${key}) IN ( SELECT ${key} FROM ${change} WHERE _write = 'ended')
                  GROUP BY ${key}) s,
                 LATERAL (SELECT * FROM ${dimension} d WHERE ${d is s} AND ${d.current} ${one key at a time}) d
            ${unless later}
            """)
        .with("named", Sql.list(db.keyAndScope().names()))
        .with("absent", absent())
        .with("current", current)
        .with("row time", rows.hasRowTime() ? "_row_at" : "_at")
        .with("batch", batch)
        .with("change", change)
        .when(
            "unless later",
            source.statesTimes(),
            """
            WHERE (s._row_at > coalesce((SELECT max(coalesce(l._stated_at, l._at)) FROM ${ledger} l
                                         WHERE ${l is s} AND l._at >= ${d.from} AND l._kind ${is live}), ${d.from})) IS NOT TRUE
            """);
  }

  private List<Step> refusal(Object ending, String count, String cause, String hint) {
    return List.of(
        findScopesOverLimit(ending, count),
        Step.when(
            "@scopes_over_limit <> '[]'",
            db.offenders(
                SqlState.WRONG_STATE,
                "more than %s percent of the keys of %s%s are %s"
                    .formatted(
                        percent().toPlainString(),
                        Sql.when(db.dimension().scoped(), "a scope of "),
                        db.named(),
                        cause),
                COUNTED,
                db.sql(
                        "SELECT * FROM ${ending} s WHERE ${scope} IN (SELECT jsonb_array_elements(@scopes_over_limit))")
                    .with("ending", ending)
                    .with("scope", db.scope(Alias.S)),
                hint + ", or raise max_delete_percent.")));
  }

  private BigDecimal percent() {
    return db.options().limits().maxDeletePercent();
  }

  /** Sets the variable scopes_over_limit, which starts as an empty list. */
  private Step findScopesOverLimit(Object ending, String count) {
    Columns counts =
        new Columns().add("_scope", "jsonb").add("_ending", "bigint").add("_open", "bigint");
    return Step.when(
        // A type 1 table cannot say which of its keys an older extract should have held.
        count
            + " > "
            + Guards.FEW_KEYS
            + " AND NOT @force"
            + Sql.when(!db.dimension().history() && source.endsMissingKeys(), " AND NOT @backfill"),
        new Step.Let(
            "Find the scopes that lose too many of their keys. A whole source is one scope.",
            db.sql(
                    """
                    SELECT coalesce(jsonb_agg(_scope), '[]') AS scopes_over_limit
                    FROM (SELECT _scope FROM (
                            ${counts}) s
                          GROUP BY _scope HAVING sum(_ending) > ${few} AND sum(_open) * ${percent} < sum(_ending) * 100) s
                    """)
                .with("counts", db.location().rows(countsByScope(ending, count), counts))
                .with("few", Guards.FEW_KEYS)
                .with("percent", percent().toPlainString())));
  }

  private String countsByScope(Object ending, String count) {
    return db.sql(
            """
            SELECT ${s.scope} AS _scope, count(*) AS _ending, 0::bigint AS _open FROM ${ending} s GROUP BY ${grouped}
            UNION ALL
            SELECT ${s.scope}, 0, count(*) FROM (SELECT ${d.scope} FROM ${dimension} d WHERE ${standing}${enough}) s GROUP BY ${grouped}
            """)
        .with("ending", ending)
        .with("s.scope", db.scope(Alias.S))
        .with("d.scope", Alias.D.selected(db.dimension().scope()))
        .with("grouped", db.dimension().scoped() ? Alias.S.values(db.dimension().scope()) : "()")
        .with("standing", source.standing())
        .with("enough", db.dimension().scoped() ? "" : enough(db, count, percent()))
        .toString();
  }

  /** Counting open keys can stop once there are so many that a number is within its share. */
  static String enough(DimensionSql db, String number, BigDecimal percent) {
    return percent.signum() == 0
        ? " LIMIT 0"
        : db.text(" LIMIT ceil(" + number + " * 100.0 / " + percent.toPlainString() + ")");
  }
}
