package org.pgscd.engine.plan.repair;

import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.plan.upkeep.ErasePlan;
import org.pgscd.engine.sql.Step;

/**
 * Deletes one key's rows and retracts its entries, or takes that back if the argument undone is not
 * 0. No version is left to derive, so the rows go to the journal and return as they were.
 */
public record RemovalPlan(DimensionSql db) {
  public Step steps() {
    return Step.of(
        db.location().enter(),
        new RowWrites(db).begin(),
        Step.when("@@undone = 0", this::remove),
        Step.when("@@undone > 0", this::putBack),
        new RepairLog(db).end("'remove'"));
  }

  private Step remove() {
    String key = "SELECT * FROM ${the key}";
    return Step.of(
        countStored("${the key}"),
        db.raiseIf(
            "@@stored = 0",
            SqlState.BAD_OPTION,
            db.named() + " has nothing of that key",
            "format('The key is %s.', @key)",
            "Check its values. The unknown member cannot be removed."),
        new Adoption(db).ofUnrecordedKeys(key),
        db.ledger()
            .update(
                "Retract its entries.",
                "_retracted_by = @run",
                key,
                "_kind <> 'erased' AND _retracted_by IS NULL"),
        new RowWrites(db)
            .delete(
                "Delete its rows.",
                "SELECT ${s.key}, d.tableoid AS _table, d.ctid AS _address FROM ${the key} JOIN ${dimension} d ON ${d is s}"),
        db.let("One key has ended.", "SELECT 1 AS @=deleted"));
  }

  /** An erasure outlasts its key's rows. */
  private Step countStored(String key) {
    return db.count(
            "See what is stored of the key.",
            """
            SELECT count(*) AS @=stored FROM ${keys}
            WHERE EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} AND ${d.member})
               OR EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind NOT IN ('erased', 'values') AND l._retracted_by IS NULL)
            """)
        .with("keys", db.text(key));
  }

  private Step putBack() {
    Dimension dimension = db.dimension();
    // A table with no sequence numbers its rows on from the highest that it has.
    boolean reuses =
        dimension.has(Service.SURROGATE) && !dimension.column(Service.SURROGATE).hasDefault();
    return Step.of(
        db.fill(
            "Find the key that the run removed.",
            WorkTable.TOUCHED,
            "SELECT ${key} FROM ${ledger} WHERE _retracted_by = @undone UNION SELECT ${key} FROM ${journal} WHERE _run = @undone"),
        countStored("${touched} s"),
        db.raiseIf(
            "@@stored > 0",
            SqlState.WRONG_STATE,
            "cannot bring back a key that " + db.named() + " has again",
            "'It was loaded anew after its removal.'",
            "Call scd.remove_key for it again, and then undo the first removal."),
        reuses ? refuseIfSurrogateIsTaken() : Step.NONE,
        new RowWrites(db).restore(),
        db.ledger()
            .update(
                "Let its entries stand again.",
                "_retracted_by = NULL",
                "TABLE ${touched}",
                "_retracted_by = @undone"),
        new ErasePlan(db).ofRestoredKeys("${touched} s"),
        db.let("Count them.", "SELECT @@added AS @=inserted"));
  }

  private Step refuseIfSurrogateIsTaken() {
    return db.offenders(
        SqlState.WRONG_STATE,
        "the surrogate keys of a removed key of " + db.named() + " have gone to other rows",
        "Rows",
        "SELECT ${d.key} FROM ${journal} l JOIN ${dimension} d ON ${d.row} = l._row WHERE l._run = @undone AND l._action = 'd'",
        "Load the key from its source again instead.");
  }
}
