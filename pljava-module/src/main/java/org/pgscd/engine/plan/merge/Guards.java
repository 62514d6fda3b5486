package org.pgscd.engine.plan.merge;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.source.BadRow;
import org.pgscd.engine.plan.source.News;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.PendingRows;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** Refuses or rejects a run's bad rows, and refuses a merge that changes too many keys. */
record Guards(DimensionSql db, SourceRows source) {
  /** No limit in percent refuses a run that touches this many keys or fewer. */
  static final int FEW_KEYS = 10;

  private WorkTable news() {
    return new News(db).table();
  }

  /**
   * Leaves only good rows in the news. Sets the variables rejected, missing, ending and corrected.
   */
  List<Step> ofNews() {
    Step count =
        db.count(
            "Count the bad rows, the endings and the corrections.",
            db.sql(
                    """
                    SELECT count(_problem) AS bad, count(*) FILTER (WHERE _ends) AS ending, count(*) FILTER (WHERE _ends AND _kind <> 'deleted') AS missing,
                           count(*) FILTER (WHERE _corrects) AS corrected FROM ${news}
                    """)
                .with("news", news()),
            "bad",
            "ending",
            "missing",
            "corrected");
    return List.of(
        count,
        Step.rare(
            "refusing or rejecting bad rows.",
            "@@bad > 0",
            () ->
                new Steps()
                    .then(verdicts())
                    .then(
                        db.options().limits().rejects()
                            ? new Steps().then(dropRejected()).then(count)
                            : List.of())),
        Step.aside(
            "the warning of corrections.",
            "@@corrected > 0",
            () ->
                List.of(
                    db.offenders(
                        SqlState.WARNING,
                        "replaced stored values in the history of " + db.named(),
                        "Observations replaced",
                        "SELECT * FROM " + news() + " WHERE _corrects",
                        "These rows have the key and time of stored ones. If they are changes and not corrections, give them a later time."))));
  }

  /** A source that is read whole says nothing of a key that has a bad row. */
  private List<Step> dropRejected() {
    return db.joiningByHash(
        List.of(
            db.run(
                "Go on without them.",
                db.sql(
                        "DELETE FROM ${news} WHERE ctid = ANY (ARRAY(SELECT ctid FROM ${news} WHERE _problem IS NOT NULL${others}))")
                    .with("news", news())
                    .when(
                        "others",
                        db.options().reading().onMissing() != Reading.OnMissing.KEEP,
                        "\nUNION SELECT news.ctid FROM ${news} news JOIN ${news} bad ON ${news is bad} AND bad._problem IS NOT NULL"))));
  }

  private List<Step> verdicts() {
    Steps steps = new Steps();
    for (Attribute attribute : source.tight()) {
      steps.then(
          db.offenders(
              SqlState.BAD_TYPE,
              "column \""
                  + attribute.name()
                  + "\" of "
                  + db.named()
                  + " is too narrow for the source's values",
              "Rows",
              "SELECT * FROM " + news() + " WHERE _problem = " + SourceRows.misfit(attribute),
              "Run ALTER TABLE %s ALTER %s TYPE %s, or cast the values in a staging view."
                  .formatted(
                      Sql.name(db.options().table()),
                      Sql.name(attribute.name()),
                      attribute.carried().sourceType())));
    }
    if (db.options().limits().rejects()) {
      return steps.then(reject());
    }
    Stream.of(BadRow.values())
        .filter(kind -> kind.arisesIn(db))
        .forEach(kind -> steps.then(kind.refusal(db, news())));
    return steps;
  }

  private Step reject() {
    return new Step.Let(
        "Set the bad rows aside.",
        db.sql(
                """
                WITH bad AS (
                  SELECT * FROM (${bad}) s${unless old}),
                kept AS (INSERT INTO scd._reject SELECT @run, ${label}, _problem, _source_row FROM bad WHERE NOT @dry_run)
                SELECT count(*) AS rejected FROM bad
                """)
            .with(
                "bad",
                db.location()
                    .rows(
                        "SELECT _problem, _source_row FROM "
                            + news()
                            + " WHERE _problem IS NOT NULL",
                        new Columns().add("_problem", "text").add("_source_row", "jsonb")))
            .when(
                "unless old",
                source.table().mark() != null,
                " WHERE NOT EXISTS (SELECT FROM scd.reject WHERE dimension = ${label} AND source_row = _source_row)"));
  }

  /** The rows are all that the merge is about to write. */
  List<Step> massChange(PendingRows pending) {
    BigDecimal percent = db.options().limits().maxChangePercent();
    if (percent == null) {
      return List.of();
    }
    String changes = changes(pending);
    String count =
        "SELECT count(*) AS changed FROM (SELECT DISTINCT ${key} FROM (\n  ${changes}) c) k";
    String columns =
        db.sql(
                "SELECT _column, count(*) AS _keys FROM (SELECT DISTINCT * FROM (\n  ${changes}) c) c GROUP BY 1")
            .with("changes", changes)
            .toString();
    return List.of(
        Step.when(
            "NOT @force",
            db.count(
                "Count the open keys whose values change.",
                db.sql(count).with("changes", changes),
                "changed"),
            db.count(
                "Count the open keys.",
                db.sql(
                        "SELECT count(*) AS open FROM (SELECT FROM ${dimension} d WHERE ${d.current}${enough}) d")
                    .with("enough", MassDeletion.enough(db, "@@changed", percent)),
                "open"),
            Step.when(
                "@@changed > "
                    + FEW_KEYS
                    + " AND @@open * "
                    + percent.toPlainString()
                    + " < @@changed * 100.0",
                new Step.Raise(
                    SqlState.WRONG_STATE,
                    "more than "
                        + percent.toPlainString()
                        + " percent of the keys of "
                        + db.named()
                        + " would change",
                    db.sql(
                            """
                            SELECT format('Keys that would change: %s. The columns that change most: %s.', @@changed,
                                          string_agg(format('%s (%s)', _column, _keys), ', ' ORDER BY _keys DESC, _column)) AS detail
                            FROM (SELECT _column, sum(_keys) AS _keys FROM (
                                    ${columns}) c
                                  GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5) c
                            """)
                        .with(
                            "columns",
                            db.location()
                                .rows(
                                    columns,
                                    new Columns().add("_column", "text").add("_keys", "bigint")))
                        .toString(),
                    "Look for swapped or blanked columns with scd.preview and force => true. If the change is real, merge with force => true, or raise max_change_percent."))));
  }

  /**
   * A key and a column for each value that changes: against its own row, or for a new row against
   * the current one.
   */
  private String changes(PendingRows pending) {
    List<String> names = new ArrayList<>();
    for (Attribute attribute :
        db.dimension().withRole(Role.TRACK, Role.OVERWRITE, Role.UPDATE_LATEST, Role.FIXED)) {
      // Filling in a new column is no change.
      String filled =
          Sql.when(
              attribute.carried().addedLater(),
              " AND num_nulls(" + Alias.D.value(attribute) + ") = 0");
      names.add(
          "CASE WHEN "
              + Alias.S.differs(Alias.D, attribute)
              + filled
              + " THEN "
              + Sql.literal(attribute.name())
              + " END");
    }

    BiFunction<String, String, Template> part =
        (rows, row) ->
            db.sql(
                    """
                    SELECT ${s.key}, _column FROM (
                      ${rows}) s,
                      LATERAL (SELECT * FROM ${dimension} d WHERE ${row} ${one key at a time}) d,
                      unnest(array_remove(ARRAY[${names}]::text[], NULL)) _column
                    """)
                .with("rows", rows)
                .with("row", db.text(row))
                .with("names", Sql.list(names));
    return Sql.unionAll(
        List.of(
            part.apply(pending.inserts(), "${d is s} AND ${d.current}"),
            part.apply(pending.updates(), "${d is addressed}")));
  }
}
