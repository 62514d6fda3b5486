package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Optional;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Shards;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/**
 * Decides how the source is read: in place or from a copy, from which mark on, and for which
 * scopes.
 */
public record SourceReading(DimensionSql db, SourceRows source) {
  /** Sets the variables source, few_rows and scopes, and may lower mark. */
  public List<Step> open() {
    Steps steps = new Steps();
    SourceTable sourceTable = source.table();
    String table = db.location().table(sourceTable.source().name());
    Column mark = sourceTable.mark();
    if (mark != null && source.incremental()) {
      steps.then(moveMark(mark, table));
    }
    WorkTable copy = db.workTable("source", new Columns());
    Optional<List<Step>> prepared = Source.of(db).prepare(source, table, copy);
    if (prepared.isPresent()) {
      steps
          .then(prepared.get())
          .then(
              new Step.Let(
                  "Read that from now on.",
                  db.sql("SELECT ${copy} AS source, false AS few_rows")
                      .with("copy", db.location().asValue(copy.name()))));
    } else {
      steps.then(readInPlaceOrCopy(table, copy));
    }
    return db.dimension().scoped() ? steps.then(listScopes()) : steps;
  }

  private List<Step> readInPlaceOrCopy(String table, WorkTable copy) {
    Steps steps = new Steps();
    SourceTable sourceTable = source.table();
    // Scopes are listed by a statement of their own. Past a mark, only the fresh rows are kept.
    String inPlace =
        db.dimension().scoped()
            ? "false"
            : db.location() instanceof Shards
                ? "true"
                : "scd._reads_in_place(%s, %s)"
                    .formatted(
                        Sql.literal(Sql.name(sourceTable.source().name())), !source.incremental());
    steps.then(
        new Step.Let(
            "A plain scan is read in place. Any other source is read once, into a copy.",
            db.sql(
                    "SELECT CASE WHEN plain THEN ${table} ELSE ${copy} END AS source, NOT plain AS copied, ${few} AS few_rows FROM (SELECT ${in place}) p (plain)")
                .with("few", fewRows())
                .with("table", db.location().asValue(table))
                .with("copy", db.location().asValue(copy.name()))
                .with("in place", inPlace)));
    List<String> key =
        db.dimension().key().stream().map(part -> Sql.name(part.carried().source())).toList();
    steps.then(
        Step.when(
            "@copied",
            new Step.Run(
                "Drop an earlier merge's copy if it has other columns.",
                "SELECT scd._drop_stale_copy(%s, %s)"
                    .formatted(
                        db.location().asValue(copy.name()), Sql.oid(sourceTable.source().name()))),
            db.fill(
                "Copy the source.", copy, db.sql("SELECT * FROM ${table}").with("table", table)),
            db.run(
                "Tell the planner about its keys.",
                db.sql("ANALYZE ${copy} (${names})")
                    .with("copy", copy)
                    .with("names", Sql.list(key)))));
    return steps;
  }

  /** Whether the rows to compare are likely to be few. It bears only on speed. */
  private String fewRows() {
    return source.incremental()
        ? db.text("@mark <> ''")
        : "scd._is_small(" + Sql.oid(source.table().source().name()) + ")";
  }

  private List<Step> moveMark(Column mark, String table) {
    // This very transaction may yet write a row with its own start as the mark.
    String highest =
        TimeType.of(mark.baseType()).isPresent()
            ? "least(_mark, now()::" + mark.baseType() + ")"
            : "_mark";
    String marks =
        db.sql(
                "SELECT ${mark}::${type} AS _mark FROM ${table} s WHERE ${mark} IS NOT NULL ORDER BY ${mark} DESC LIMIT 1")
            .with("mark", SourceTimes.raw(mark))
            .with("type", mark.baseType())
            .with("table", table)
            .toString();
    return List.of(
        new Step.Let(
            "Find from which mark on the source must be read.",
            db.sql("SELECT * FROM scd._open_mark(${label}, ${column}, @run_time)")
                .with("column", Sql.literal(mark.name()))),
        new Step.Let(
            "Find the source's highest mark. If that has gone back, or this run restates another, read every row.",
            db.sql(
                    """
                    SELECT coalesce(${highest}::text, '') AS highest,
                           coalesce(_mark ${below} nullif(@mark || @doubted_mark, '')::${type}, false)${restated} AS rewound
                    FROM (SELECT) always LEFT JOIN (SELECT * FROM (
                      ${marks}) m ORDER BY 1 DESC LIMIT 1) m ON true
                    """)
                .with("highest", "CASE WHEN _mark IS NOT NULL THEN " + highest + " END")
                .with("below", Alias.operator(mark, "<"))
                .with("type", mark.baseType())
                .when(
                    "restated",
                    !db.options().reading().dated(),
                    " OR ${run_at} <= @last_at::${time}")
                .with(
                    "marks",
                    db.location().rows(marks, new Columns().add("_mark", mark.baseType())))),
        Step.when(
            "@rewound",
            db.let(
                "Forget the mark.",
                "SELECT '' AS mark, '' AS doubted_mark FROM scd._forget_mark(${label})")),
        Step.when(
            "NOT (@dry_run OR @hidden"
                + Sql.when(!db.options().reading().dated(), " OR @backfill")
                + ")",
            new Step.Run(
                "Move the mark for later merges.",
                db.text(
                    "SELECT scd._advance_mark(${label}, @highest, @run_time, @mark = '', @source_updates)"))));
  }

  /** Warns of the news that lay below a doubted mark. */
  public List<Step> warnOfRowsBelowMark(WorkTable news) {
    Column mark = source.table().mark();
    if (mark == null || !source.incremental()) {
      return List.of();
    }
    return List.of(
        Step.when(
            "@doubted_mark <> ''",
            db.offenders(
                SqlState.WARNING,
                "rows for %s landed below the mark of incremental_by column \"%s\""
                    .formatted(db.named(), mark.name()),
                "Rows that are merged only now",
                "SELECT * FROM " + news + " WHERE _doubted",
                "Such rows wait up to a day. To merge them at once, name an identity column of a table that is only appended to.")));
  }

  private List<Step> listScopes() {
    String scopes =
        db.sql("SELECT ${scope} AS _scope FROM (SELECT DISTINCT ${columns} FROM (\n  ${rows}) s) s")
            .with("scope", db.scope(Alias.S))
            .with("columns", Alias.S.values(db.dimension().scope()))
            .with("rows", source.query())
            .toString();
    Steps steps =
        new Steps()
            .then(
                new Step.Let(
                    "List the scopes that the source has.",
                    db.sql(
                            "SELECT coalesce(jsonb_agg(DISTINCT _scope), '[]') AS scopes FROM (\n  ${scopes}) s")
                        .with(
                            "scopes",
                            db.location().rows(scopes, new Columns().add("_scope", "jsonb")))));
    if (db.options().reading().dated()) {
      steps.then(
          new Step.Raise(
              SqlState.BAD_OPTION,
              "cannot backfill " + db.named(),
              db.text(
                  """
                  SELECT format('Scope %s had an extract at %s, and nothing says which rows that one confirmed.', scope, run_time) AS detail
                  FROM scd._extract
                  WHERE dimension = ${label} AND run_time > @run_time AND scope IN (SELECT jsonb_array_elements(@scopes))
                  ORDER BY run_time DESC LIMIT 1
                  """),
              "Pass a later as_of. A backfill needs either effective_at or on_missing => 'close', and not both."));
    }
    return steps;
  }
}
