package org.pgscd.engine.plan.upkeep;

import java.util.List;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.JournalQueries;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/**
 * Reads the past from the journal. The argument restored selects a row d with the old values
 * j._old.
 */
public record PastPlan(DimensionSql db) {
  /** The columns of scd._row_change. */
  public static Columns rowChange() {
    return new Columns().add("key", "jsonb").add("old", "jsonb").add("new", "jsonb");
  }

  /** Its argument is at. */
  public List<Step> asKnownAt() {
    Columns columns = new Columns();
    db.dimension()
        .table()
        .columns()
        .forEach((name, column) -> columns.add(Sql.name(name), column.declaredType()));
    return new Steps()
        .then(db.location().enter())
        .then(
            db.let(
                "Find the first write after that time.",
                """
            SELECT coalesce(min(run_id), 9223372036854775807) AS since, coalesce(bool_or(first_load), false) AS unloaded
            FROM scd._journaled WHERE dimension = ${label} AND written_at > @at
            """))
        .then(
            db.location()
                .leave(db.location().rows(known("@since", "NOT @unloaded").toString(), columns)));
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
        .with("later", new JournalQueries(db).writesSince(run))
        .with("its row", db.journal().isRowOf("j"))
        .with("loaded", db.text(loaded));
  }

  /** Its arguments are run and first_load. A first load wrote every row that there was after it. */
  public List<Step> changes() {
    String loaded =
        db.sql(
                "SELECT ${json} AS key, NULL::jsonb AS old, to_jsonb(d.*) AS new FROM (\n  ${known}) d WHERE ${d.member}")
            .with("json", db.keyAsJson(Alias.D))
            .with("known", known("@run::bigint + 1", "true"))
            .toString();
    String image =
        "(SELECT to_jsonb(image.*) FROM (SELECT @@restored FROM (SELECT %s._old) j) image)";
    String written =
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
            .with("before", new JournalQueries(db).writesSince("@run"))
            .with("after", new JournalQueries(db).writesSince("@run::bigint + 1"))
            .with("b is s", db.sameKey("b", "s"))
            .with("a is s", db.sameKey("a", "s"))
            .toString();
    return new Steps()
        .then(db.location().enter())
        .then(db.joinByHash())
        .then(
            Step.when(
                "@first_load",
                db.location().leave(db.location().rows(loaded, rowChange()) + "\nORDER BY 1")))
        .then(db.location().leave(db.location().rows(written, rowChange()) + "\nORDER BY 1, 2"));
  }
}
