package org.pgscd.engine.plan.repair;

import java.util.List;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.plan.history.Differences;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.table.Corrections;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.GivenValues;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/**
 * Puts values right in one version, or takes that back: replaces the observations that have the
 * wrong values, and derives the key's versions again. Its arguments are started_at and undone. If
 * that is 0, they are also key, values, columns and at.
 */
public final class CorrectionPlan {
  private final DimensionSql db;
  private final Source source;
  private final KeyHistories histories;
  private final Corrections corrections;
  private final WorkTable keys;

  public CorrectionPlan(DimensionSql db) {
    this.db = db;
    source = Source.of(db);
    histories = new KeyHistories(db, source);
    corrections = new Corrections(db);
    keys = db.workTable("keys", db.columns(db.dimension().key()));
  }

  public List<Step> steps() {
    if (db.dimension().attributes().isEmpty()) {
      return List.of();
    }
    Writes writes = new Writes(db);
    WrongValues wrong = new WrongValues(db, histories.table(), source.storesOnlyChanges());
    return new Steps()
        .then(db.location().enter())
        .then(new LostWrites(db).refusal())
        .then(new RowWrites(db).begin())
        .then(Step.when("@@undone = 0", new Deferred(() -> correct(wrong))))
        .then(Step.when("@@undone > 0", new Deferred(this::takeBack)))
        .then(
            db.joiningByHash(
                new Steps()
                    .then(
                        corrections.apply(histories.table(), "_stated_at", "s._origin = 'arrived'"))
                    .then(writes.startWith(keys))
                    .then(
                        new Differences(db, histories, writes)
                            .add(histories.arrived(), "", "false"))))
        .then(writes.count())
        .then(writes.write(db.dimension().periods().type().sql(), false))
        .then(Step.when("@@undone = 0", wrong.refuseIfStillWrong()))
        .then(new RepairLog(db).end("correct"));
  }

  private List<Step> correct(WrongValues wrong) {
    return new Steps()
        .then(
            db.fill(
                "Read the key.",
                keys,
                db.sql("SELECT * FROM ${given}").with("given", new GivenValues(db).key())))
        .then(histories.gather("TABLE " + keys, false))
        .then(wrong.refusals())
        .then(wrong.mark())
        .then(corrections.fetch("TABLE " + keys))
        .then(replaceObservations("@run"));
  }

  private List<Step> takeBack() {
    return new Steps()
        .then(
            db.fill(
                "Find the key that the run corrected.",
                keys,
                db.sql(
                    "SELECT DISTINCT ${key} FROM ${ledger} WHERE _stated_at IS NOT NULL AND _kind = 'wrong' AND _run = @undone")))
        .then(histories.gather("TABLE " + keys, false))
        .then(corrections.fetch("TABLE " + keys))
        .then(
            db.offenders(
                SqlState.WRONG_STATE,
                "cannot undo a correction of " + db.named() + " that a later one has replaced",
                "Keys",
                corrections.correctedAgain("@undone"),
                "Undo the later correction first."))
        .then(replaceObservations("@undone"))
        .then(corrections.revert(histories.table(), "@undone"))
        .then(corrections.drop("@undone"));
  }

  /** Each copy keeps its run and its row, so that its version keeps its surrogate key. */
  private Step replaceObservations(String run) {
    WorkTable history = histories.table();
    return db.run(
        "Take out the observations that the correction reaches, and put in copies.",
        db.sql(
                """
                WITH withdrawn AS (UPDATE ${history} s SET _withdrawn = true WHERE s._kind ${is live} AND ${reached} RETURNING s.*)
                INSERT INTO ${history} SELECT ${copy} FROM withdrawn s
                """)
            .with("history", history)
            .with("reached", corrections.reaches(run))
            .with(
                "copy",
                history
                    .row()
                    .from("s", db.ledger().observation())
                    .from("s", "_row_from")
                    .set("_origin", "'arrived'")));
  }
}
