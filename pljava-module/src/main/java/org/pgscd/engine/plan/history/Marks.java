package org.pgscd.engine.plan.history;

import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * The marks that a run adds to the ledger or turns into others, as rows for the table of writes.
 */
record Marks(DimensionSql db, WorkTable history, Writes writes) {
  /**
   * A retired row returns if its version does, so a mark keeps later rows from being appended. In
   * type 1 the mark says that the row stands for no observation.
   */
  Template retirements(String removes) {
    return db.sql("SELECT ${mark} FROM left_over s WHERE NOT ${removes}${still open}")
        .when("still open", !db.dimension().history(), " AND _to IS NULL")
        .with("removes", removes)
        .with("mark", writes.row("'entry'").set("_kind", "'retired'").from("s", "_at"));
  }

  /** A key's next row is no mere repeat while its last observation is older than a column. */
  Template stillOlder() {
    return db.sql(
            "SELECT ${mark} FROM timeline s WHERE _visible AND _next_at IS NULL AND _lacks IS NOT NULL")
        .with(
            "mark",
            writes
                .row("'entry'")
                .set("_kind", "'older'")
                .set("_at", db.periods().time("infinity")));
  }

  /**
   * A placeholder that a version takes over leaves its start and its values as a floor. That turns
   * back into a placeholder if the key loses its last version.
   */
  Template takeovers() {
    Columns.Row floor =
        writes
            .row("_step")
            .from("s", db.columns(db.dimension().attributes()))
            .from("s", "_entry")
            .set("_kind", "'floor'")
            .set("_at", "s._version_from");
    Columns.Row placeholder =
        writes
            .row("_step")
            .from("s", "_entry")
            .set("_kind", "'placeholder'")
            .set("_at", db.periods().time("infinity"))
            .set("_version_from", "s._at")
            .set("_opens", "true");
    return db.sql(
            """
            SELECT ${floor}
            FROM ${history} s, unnest('{spent,entry}'::text[]) _step
            WHERE s._kind = 'placeholder' AND EXISTS (SELECT FROM paired l WHERE ${l is s} AND l._stretch > 0)
            UNION ALL
            SELECT ${placeholder}
            FROM ${history} s, unnest('{spent,entry}'::text[]) _step
            WHERE s._kind = 'floor' AND EXISTS (SELECT FROM paired l WHERE ${l is s} AND l._stretch = 0)
            """)
        .with("floor", floor)
        .with("placeholder", placeholder)
        .with("history", history);
  }
}
