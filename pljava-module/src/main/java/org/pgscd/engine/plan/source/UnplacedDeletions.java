package org.pgscd.engine.plan.source;

import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/**
 * When a key gains a column, the deletion of a key that never had a row has no value for it. Such a
 * deletion is a mark of kind unplaced, whose _columns say which parts of its key mean nothing.
 */
public record UnplacedDeletions(DimensionSql db) {
  /** Gives each key of a query that is new the deletions of its narrower key. */
  public Step place(String keys) {
    Columns columns = db.ledger().entry();
    Columns.Row deletion =
        columns.from("unplaced").from("wanted", new Columns(db.dimension().key()));
    Template deletions =
        db.sql(
                """
                WITH unplaced AS MATERIALIZED (SELECT * FROM ${ledger} WHERE _kind = 'unplaced' AND _retracted_by IS NULL)
                SELECT ${deletion}
                FROM (SELECT wanted.*, ${wanted as json} - _columns AS _narrower FROM (${keys}) wanted, (SELECT DISTINCT _columns FROM unplaced) added
                      WHERE NOT EXISTS (SELECT FROM ${ledger} entry WHERE ${entry is wanted} AND _kind ${is observation} ${one key at a time})) wanted
                FULL JOIN unplaced ON _narrower = ${unplaced as json} - _columns
                WHERE num_nulls(_narrower, _columns, ${wanted.key}) = 0
                """)
            .with("keys", db.text(keys))
            .with("deletion", deletion.set("_kind", "'deleted'"))
            .with("wanted as json", db.keyAsJson(Alias.named("wanted")))
            .with("unplaced as json", db.keyAsJson(Alias.named("unplaced")));
    return db.run(
        "Give new keys the deletions from before the key was widened.",
        db.ledger().insert(columns, deletions));
  }
}
