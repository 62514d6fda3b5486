package org.pgscd.engine.plan.repair;

import java.util.List;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.GivenValues;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.upkeep.ErasePlan;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/**
 * Deletes one key's rows and retracts its entries, or takes that back. No version is left to
 * derive, so the rows go to the journal and return as they were. Its arguments are started_at,
 * undone, those of scd._row_images and, if undone is 0, key.
 */
public record RemovalPlan(DimensionSql db) {

  public List<Step> steps() {
    return new Steps()
        .then(db.location().enter())
        .then(new RowWrites(db).begin())
        .then(Step.when("@@undone = 0", new Deferred(this::remove)))
        .then(Step.when("@@undone > 0", new Deferred(this::putBack)))
        .then(new RepairLog(db).end("'remove'"));
  }

  private List<Step> remove() {
    String key = new GivenValues(db).key();
    return new Steps()
        .then(countStored(key))
        .then(
            db.raiseIf(
                "@@stored = 0",
                SqlState.BAD_OPTION,
                db.named() + " has nothing of that key",
                "format('The key is %s.', @key)",
                "Check its values. The unknown member cannot be removed."))
        .then(new Adoption(db).ofUnrecordedKeys("SELECT * FROM " + key))
        .then(
            db.run(
                "Retract its entries.",
                db.ledger()
                    .update(
                        "_retracted_by = @run",
                        "SELECT * FROM " + key,
                        "_kind <> 'erased' AND _retracted_by IS NULL")))
        .then(
            new RowWrites(db)
                .delete(
                    "Delete its rows.",
                    db.sql(
                            "SELECT ${s.key}, d.tableoid AS _table, d.ctid AS _address FROM ${the key} JOIN ${dimension} d ON ${d is s}")
                        .with("the key", key)))
        .then(db.let("One key has ended.", "SELECT 0 AS inserted, 0 AS updated, 1 AS deleted"));
  }

  /** An erasure outlasts its key's rows. */
  private Step countStored(String key) {
    return db.count(
        "See what is stored of the key.",
        db.sql(
                """
                SELECT count(*) AS stored FROM ${the key}
                WHERE EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} AND ${d.member})
                   OR EXISTS (SELECT FROM ${ledger} l WHERE ${l is s} AND l._kind NOT IN ('erased', 'values') AND l._retracted_by IS NULL)
                """)
            .with("the key", key),
        "stored");
  }

  private List<Step> putBack() {
    WorkTable keys = db.workTable("touched", new Columns());
    return new Steps()
        .then(
            db.fill(
                "Find the key that the run removed.",
                keys,
                db.sql(
                    "SELECT ${key} FROM ${ledger} WHERE _retracted_by = @undone UNION SELECT ${key} FROM ${journal} WHERE _run = @undone")))
        .then(countStored(keys + " s"))
        .then(
            db.raiseIf(
                "@@stored > 0",
                SqlState.WRONG_STATE,
                "cannot bring back a key that " + db.named() + " has again",
                "'It was loaded anew after its removal.'",
                "Call scd.remove_key for it again, and then undo the first removal."))
        .then(refuseIfSurrogateIsTaken())
        .then(new RowWrites(db).restore())
        .then(
            db.run(
                "Let its entries stand again.",
                db.ledger()
                    .update("_retracted_by = NULL", "TABLE " + keys, "_retracted_by = @undone")))
        .then(new ErasePlan(db).ofRestoredKeys(keys + " s"))
        .then(db.let("Count them.", "SELECT @@added AS inserted, 0 AS updated, 0 AS deleted"));
  }

  /** A table with no sequence numbers its rows on from the highest that it has. */
  private List<Step> refuseIfSurrogateIsTaken() {
    if (!db.dimension().has(Service.SURROGATE)
        || db.dimension().column(Service.SURROGATE).hasDefault()) {
      return List.of();
    }
    return List.of(
        db.offenders(
            SqlState.WRONG_STATE,
            "the surrogate keys of a removed key of " + db.named() + " have gone to other rows",
            "Rows",
            db.sql(
                    "SELECT ${d.key} FROM ${journal} l JOIN ${dimension} d ON ${row} = l._row WHERE l._run = @undone AND l._action = 'd'")
                .with("row", db.journal().row()),
            "Load the key from its source again instead."));
  }
}
