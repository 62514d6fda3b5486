package org.pgscd.engine.plan.source;

import java.util.Set;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * A source that is its keys' whole history: what it no longer has was never true. Its rows are
 * events, and the end of a period is a deletion. A run retracts the observations that it lacks.
 */
final class WholeHistory extends Events {
  WholeHistory(DimensionSql db) {
    super(db);
  }

  @Override
  Set<BadRow> badRows() {
    return badRows(BadRow.NULL_TIME, BadRow.TIE, BadRow.OVERLAP);
  }

  /** Its observations take more than one row at a time, so they are read into a copy. */
  Step read(SourceRows rows, String table) {
    boolean hasEnds = db.reading().end() != null;
    return Step.of(
        db.fill(
            "Read the source's periods as observations.",
            WorkTable.COPY,
            hasEnds ? periods(rows.columns(), rows.read(table)) : rows.read(table)),
        db.count(
            "Count the rows that they come from.",
            "SELECT count(" + (hasEnds ? "_until" : "*") + ") AS @=source_rows FROM ${copy}"),
        db.raiseIf(
            "@@source_rows = 0 AND @@present > 0 AND NOT @force",
            SqlState.WRONG_STATE,
            "source " + db.options().source() + " of " + db.named() + " is empty",
            "'It is the whole history, so every version would be withdrawn.'",
            "Check that it is complete. If it is, pass force => true."),
        db.let("Read that from now on.", "SELECT ${name} AS @=source, false AS @=few_rows")
            .with("name", db.location().asValue(db.term("copy"))));
  }

  @Override
  public String rowsRead() {
    return "@source_rows";
  }

  private Template periods(Columns columns, Template read) {
    String overlap =
        Sql.onlyIf(
            "source._until < source._at OR overlapping._at IS NOT NULL", BadRow.OVERLAP.literal());
    Columns.Row deletion = columns.row().from("irregular", new Columns(db.dimension().key()));
    return db.sql(
            """
            WITH source AS MATERIALIZED (
              SELECT * FROM (
                ${read}) source WHERE (_until = _at) IS NOT TRUE),
            -- The periods that no other follows at once.
            irregular AS MATERIALIZED (
              SELECT * FROM (
                SELECT *, lead(_at) OVER w AS _next_at, max(_until) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS _covered_to
                FROM (SELECT DISTINCT ${key}, _at, _until FROM source WHERE _problem IS NULL AND _until > _at) period
                WINDOW w AS (PARTITION BY ${key} ORDER BY _at, _until)) period
              WHERE _covered_to > _at OR coalesce(_next_at, 'infinity') <> _until)
            SELECT ${row}
            FROM source FULL JOIN (SELECT * FROM irregular WHERE _covered_to > _at OR _next_at < _until) overlapping
              ON ${overlapping is source} AND overlapping._at = source._at AND overlapping._until = source._until
            UNION ALL
            SELECT ${deletion} FROM irregular WHERE _until < coalesce(_next_at, 'infinity')
            """)
        .with("read", read)
        .with(
            "row",
            columns.from("source").set("_problem", "coalesce(source._problem, " + overlap + ")"))
        .with("deletion", deletion.set("_kind", "'deleted'").set("_at", "_until"));
  }

  /** A FULL JOIN is never a nested loop. */
  @Override
  String missing(Columns batch) {
    Columns.Row withdrawal =
        batch.row().from("stored", new Columns(db.dimension().key())).set("_at", "stored._at");
    return db.sql(
            """
            SELECT ${withdrawal} FROM (
              SELECT * FROM (SELECT ${key}, _at FROM ${ledger} WHERE _kind ${is observation} AND _retracted_by IS NULL
                             UNION ALL
                             SELECT ${d.key}, ${d.from} FROM ${dimension} d WHERE ${d.version} AND NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is d})) stored
              WHERE ${in scope}
              EXCEPT SELECT ${key}, _at FROM source) stored
            FULL JOIN (SELECT DISTINCT ${key}, true AS _sent FROM source) sent ON ${sent is stored}
            WHERE num_nulls(stored._at) = 0
            """)
        .with("in scope", db.text(inScope("stored")))
        .with("withdrawal", withdrawal.set("_kind", "'withdrawn'").set("_gone", "_sent IS NULL"))
        .toString();
  }

  /** Such a source is meant to restate its past, so nothing in it counts as a correction. */
  @Override
  Template observe(Batch batch) {
    String ends =
        db.text(
            "source._gone AND EXISTS (SELECT FROM ${dimension} d WHERE ${d is source} AND ${d.version})");
    String repeats = "source._kind <> 'withdrawn' AND " + repeatsKnown(batch);
    return news.query(news.row(batch).set("_ends", ends), FOLLOWS, News.SORTED, lookups(), repeats);
  }

  @Override
  public Step beforeRecording() {
    return db.ledger()
        .update(
            "Retract what the source no longer has.",
            "_retracted_by = @run",
            "SELECT * FROM ${news} WHERE _kind = 'withdrawn'",
            "entry._at = wanted._at AND entry._kind ${is observation} AND _retracted_by IS NULL");
  }

  /** One row of each key that has a version. */
  @Override
  public Template standing() {
    return db.sql(
            "${d.version} AND (${d.current} OR NOT EXISTS (SELECT FROM ${dimension} n WHERE ${n is d} AND ${n.from} > ${d.from} AND ${n.to} IS DISTINCT FROM ${n.retired}))")
        .with("n.from", db.column("n.", Service.VALID_FROM))
        .with("n.to", db.column("n.", Service.VALID_TO))
        .with("n.retired", db.periods().lessGap(db.column("n.", Service.VALID_FROM)));
  }
}
