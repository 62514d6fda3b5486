package org.pgscd.engine.plan.source;

import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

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
    Set<BadRow> kinds = EnumSet.copyOf(super.badRows());
    kinds.add(BadRow.OVERLAP);
    return kinds;
  }

  @Override
  Optional<List<Step>> prepare(SourceRows rows, String table, WorkTable copy) {
    Template read = rows.read(table);
    return Optional.of(
        List.of(
            db.fill(
                "Read the source's periods as observations.",
                copy,
                rows.table().end() == null ? read : periods(rows, read)),
            db.count(
                "Count the rows that they come from.",
                db.sql("SELECT count(${of a row}) AS source_rows FROM ${copy}")
                    .with("of a row", rows.table().end() == null ? "*" : "_until")
                    .with("copy", copy),
                "source_rows"),
            db.raiseIf(
                "@@source_rows = 0 AND @@present > 0 AND NOT @force",
                SqlState.WRONG_STATE,
                "source " + db.options().source() + " of " + db.named() + " is empty",
                "'It is the whole history, so every version would be withdrawn.'",
                "Check that it is complete. If it is, pass force => true.")));
  }

  @Override
  public String rowsRead() {
    return "@source_rows";
  }

  private Template periods(SourceRows rows, Template read) {
    Columns columns = rows.columns();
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
            columns
                .row()
                .from("source", columns)
                .set(
                    "_problem",
                    "coalesce(source._problem, CASE WHEN source._until < source._at OR overlapping._at IS NOT NULL THEN %s END)"
                        .formatted(BadRow.OVERLAP.literal())))
        .with(
            "deletion",
            columns
                .row()
                .from("irregular", db.columns(db.dimension().key()))
                .set("_kind", "'deleted'")
                .set("_at", "_until"));
  }

  /** A FULL JOIN is never a nested loop. */
  @Override
  String missing(Columns batch) {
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
        .with("in scope", inScope(Alias.work("stored")))
        .with(
            "withdrawal",
            batch
                .row()
                .from("stored", db.columns(db.dimension().key()))
                .from("stored", "_at")
                .set("_kind", "'withdrawn'")
                .set("_gone", "_sent IS NULL"))
        .toString();
  }

  /** Such a source is meant to restate its past, so nothing in it counts as a correction. */
  @Override
  Template observe(Batch batch) {
    return news.query(
        news.row(batch)
            .set(
                "_ends",
                db.text(
                    "source._gone AND EXISTS (SELECT FROM ${dimension} d WHERE ${d is source} AND ${d.version})")),
        FOLLOWS,
        news.sorted(batch, ""),
        lookups(),
        "source._kind <> 'withdrawn' AND " + repeatsKnown(batch));
  }

  @Override
  public List<Step> beforeRecording() {
    return List.of(
        db.run(
            "Retract what the source no longer has.",
            db.ledger()
                .update(
                    "_retracted_by = @run",
                    "SELECT * FROM " + news.table() + " WHERE _kind = 'withdrawn'",
                    "entry._at = wanted._at AND entry._kind ${is observation} AND _retracted_by IS NULL")));
  }

  /** One row of each key that has a version. */
  @Override
  public String standing() {
    return db.sql(
            "${d.version} AND (${d.current} OR NOT EXISTS (SELECT FROM ${dimension} n WHERE ${n is d} AND ${n.from} > ${d.from} AND ${n.to} IS DISTINCT FROM ${n.retired}))")
        .with("n is d", new Alias("n", true).matches(Alias.D, db.dimension().key()))
        .with("n.from", db.column("n.", Service.VALID_FROM))
        .with("n.to", db.column("n.", Service.VALID_TO))
        .with("n.retired", db.periods().lessGap(db.column("n.", Service.VALID_FROM)))
        .toString();
  }
}
