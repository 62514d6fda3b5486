package org.pgscd.engine.plan.source;

import static java.util.Objects.requireNonNull;

import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.definition.TimeType;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Shards;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Decides how the source is read: in place or from a copy, from which mark on, and for which
 * scopes.
 */
public record SourceReading(DimensionSql db, SourceRows source) {
  /** Sets the variables source and few_rows, and may set scopes and mark. */
  public Step open() {
    String table = db.location().table(source.table().source().name());
    return Step.of(
        db.reading().incremental()
            ? moveMark(requireNonNull(source.table().mark()), table)
            : Step.NONE,
        Source.of(db) instanceof WholeHistory history
            ? history.read(source, table)
            : readInPlaceOrCopy(table),
        db.dimension().scoped() ? listScopes() : Step.NONE,
        new Backfills(db).refusals());
  }

  private Step readInPlaceOrCopy(String table) {
    TableName name = source.table().source().name();
    boolean incremental = db.reading().incremental();
    String copy = db.location().asValue(db.term("copy"));
    // Scopes are listed by a statement of their own. Past a mark, only the fresh rows are kept.
    String inPlace =
        db.dimension().scoped() || db.location() instanceof Shards
            ? String.valueOf(!db.dimension().scoped())
            : "scd._reads_in_place(%s, %s)".formatted(Sql.literal(Sql.name(name)), !incremental);
    return Step.of(
        db.let(
                "A plain scan is read in place. Any other source is read once, into a copy.",
                "SELECT CASE WHEN plain THEN ${table} ELSE ${copy} END AS @=source, NOT plain AS @=copied, ${few} AS @=few_rows FROM (SELECT ${in place}) p (plain)")
            // This bears only on speed.
            .with(
                "few",
                incremental ? db.text("@mark <> ''") : "scd._is_small(" + Sql.oid(name) + ")")
            .with("table", db.location().asValue(table))
            .with("copy", copy)
            .with("in place", inPlace),
        Step.when(
            "@copied",
            new Step.Run(
                "Drop an earlier merge's copy if it has other columns.",
                "SELECT scd._drop_stale_copy(" + copy + ", " + Sql.oid(name) + ")"),
            db.fill("Copy the source.", WorkTable.COPY, "SELECT * FROM ${table}")
                .with("table", table),
            db.run("Tell the planner about its keys.", "ANALYZE ${copy} (${names})")
                .with("names", Sql.list(db.dimension().key(), part -> Sql.name(part.source())))));
  }

  private Step moveMark(Column mark, String table) {
    Template marks =
        db.sql(
                "SELECT ${mark}::${type} AS _mark FROM ${table} s WHERE ${mark} IS NOT NULL ORDER BY ${mark} DESC LIMIT 1")
            .with("mark", SourceTimes.raw(mark))
            .with("type", mark.baseType())
            .with("table", table);
    return Step.of(
        db.let(
                "Find from which mark on the source must be read.",
                "SELECT @=mark, @=doubted_mark, @=source_updates FROM scd._open_mark(${label}, ${column}, @run_time)")
            .with("column", Sql.literal(mark.name())),
        db.let(
                "Find the source's highest mark. If that has gone back, or this run restates another, read every row.",
                """
                SELECT coalesce(CASE WHEN _mark IS NOT NULL THEN ${highest} END::text, '') AS @=highest,
                       coalesce(_mark ${below} nullif(@mark || @doubted_mark, '')::${type}, false)${not dated? OR ${run_at} <= @last_at::${time}} AS @=rewound
                FROM (SELECT) always LEFT JOIN (SELECT * FROM (
                  ${marks}) m ORDER BY 1 DESC LIMIT 1) m ON true
                """)
            // This very transaction may yet write a row with its own start as the mark.
            .with(
                "highest",
                TimeType.of(mark.baseType()).isPresent()
                    ? "least(_mark, now()::" + mark.baseType() + ")"
                    : "_mark")
            .with("below", Alias.operator(mark, "<"))
            .with("type", mark.baseType())
            .with("marks", db.location().rows(marks, new Columns("_mark " + mark.baseType()))),
        Step.when(
            "@rewound",
            db.let(
                "Forget the mark.",
                "SELECT '' AS @=mark, '' AS @=doubted_mark FROM scd._forget_mark(${label})")),
        new Step.When(
            db.text("NOT (@dry_run OR @hidden${not dated? OR @backfill})"),
            db.execute(
                "Move the mark for later merges.",
                "SELECT scd._advance_mark(${label}, @highest, @run_time, @mark = '', @source_updates)")));
  }

  /** Warns of the news that lay below a doubted mark. */
  public Step warnOfRowsBelowMark() {
    return Step.when(
        "@doubted_mark <> ''",
        db.offenders(
            SqlState.WARNING,
            "rows for %s landed below the mark of incremental_by column \"%s\""
                .formatted(db.named(), requireNonNull(source.table().mark()).name()),
            "Rows that are merged only now",
            "SELECT * FROM ${news} WHERE _doubted",
            "Such rows wait up to a day. To merge them at once, name an identity column of a table that is only appended to."));
  }

  private Step listScopes() {
    Template scopes =
        db.sql(
                "SELECT ${s.scope} AS _scope FROM (SELECT DISTINCT ${s.scope values} FROM (\n  ${rows}) s) s")
            .with("rows", source.query());
    return db.let(
            "List the scopes that the source has.",
            "SELECT coalesce(jsonb_agg(DISTINCT _scope), '[]') AS @=scopes FROM (\n  ${scopes}) s")
        .with("scopes", db.location().rows(scopes, new Columns("_scope jsonb")));
  }
}
