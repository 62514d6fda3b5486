package org.pgscd.engine.plan.upkeep;

import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * Reads the past from the journal. The argument restored selects a row d with the old values
 * j._old.
 */
public record PastPlan(DimensionSql db) {
  /** Ends a plan with the rows of scd._row_change that a query gives. */
  public static Step listing(DimensionSql db, Template changes, String order) {
    String rows = db.location().rows(changes, new Columns("key jsonb", "old jsonb", "new jsonb"));
    return db.location().leave(rows + "\nORDER BY " + order);
  }

  public Step asKnownAt() {
    Columns columns = new Columns();
    db.dimension()
        .table()
        .columns()
        .forEach((name, column) -> columns.add(Sql.name(name), column.declaredType()));
    return Step.of(
        db.location().enter(),
        db.let(
            "Find the first write after that time.",
            """
            SELECT coalesce(min(run_id), 9223372036854775807) AS @=since, coalesce(bool_or(first_load), false) AS @=unloaded
            FROM scd._journaled WHERE dimension = ${label} AND written_at > @at
            """),
        db.location().leave(db.location().rows(known("@since", "NOT @unloaded"), columns)));
  }

  /** The rows as they stood before a run. */
  private Template known(String run, String loaded) {
    return db.sql(
            """
            WITH later AS MATERIALIZED (
              ${later})
            SELECT @@restored FROM ${dimension} d LEFT JOIN later j ON ${its row} WHERE j._absent IS NOT TRUE AND (${loaded} OR NOT (${d.member}))
            UNION ALL
            SELECT @@restored FROM later j LEFT JOIN ${dimension} d ON ${its row} WHERE j._deleted AND NOT j._absent AND d.ctid IS NULL AND ${loaded}
            """)
        .with("later", db.journal().writesSince(run))
        .with("its row", db.journal().isRowOf("j"))
        .with("loaded", db.text(loaded));
  }

  /** A first load wrote every row that there was after it. */
  public Step changes() {
    Template loaded =
        db.sql(
                "SELECT ${json} AS key, NULL::jsonb AS old, to_jsonb(d.*) AS new FROM (\n  ${known}) d WHERE ${d.member}")
            .with("json", db.keyAsJson(Alias.D))
            .with("known", known("@run::bigint + 1", "true"));
    String image =
        "(SELECT to_jsonb(image.*) FROM (SELECT @@restored FROM (SELECT %s._old) j) image)";
    Template written =
        db.sql(
                """
                SELECT ${json} AS key, CASE WHEN s._action <> 'i' THEN ${old} END AS old, CASE WHEN s._action <> 'd' THEN ${new} END AS new
                FROM ${journal} s
                LEFT JOIN ${dimension} d ON ${its row}
                LEFT JOIN (
                  ${before}) b ON ${b is s} AND b._row = s._row
                LEFT JOIN (
                  ${after}) a ON ${a is s} AND a._row = s._row
                WHERE s._run = @run
                """)
            .with("json", db.keyAsJson(Alias.S))
            .with("old", db.text(image.formatted("b")))
            .with("new", db.text(image.formatted("a")))
            .with("its row", db.journal().isRowOf("s"))
            .with("before", db.journal().writesSince("@run"))
            .with("after", db.journal().writesSince("@run::bigint + 1"));
    return Step.of(
        db.location().enter(),
        db.joinByHash(),
        Step.when("@first_load", listing(db, loaded, "1")),
        listing(db, written, "1, 2"));
  }
}
