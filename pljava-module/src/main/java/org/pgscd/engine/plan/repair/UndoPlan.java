package org.pgscd.engine.plan.repair;

import java.util.List;
import org.pgscd.engine.plan.history.Differences;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Observations;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.Withdrawal;
import org.pgscd.engine.plan.table.Corrections;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.JournalQueries;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/**
 * Withdraws a run: takes what it brought out of its keys' histories, puts back what lost since, and
 * derives their versions again. Its arguments are undone, remove, started_at and whole_row.
 */
public record UndoPlan(DimensionSql db) {
  public List<Step> steps() {
    Source source = Source.of(db);
    KeyHistories histories = new KeyHistories(db, source);
    Withdrawal withdrawal = source.withdrawal(histories);
    WorkTable keys = db.workTable("keys", db.columns(db.dimension().key()));
    WorkTable losers = db.workTable("loser", new JournalQueries(db).loser());
    Observations restored = withdrawal.withdraw(keys, losers);
    Writes writes = new Writes(db);
    Corrections corrections = new Corrections(db);
    return new Steps()
        .then(db.location().enter())
        .then(new LostWrites(db).refusal())
        .then(
            db.let(
                "Refuse an undo that could not be exact.",
                "SELECT *, undone_time::${time} AS run_at FROM scd._begin_undo(${label}, @undone)"))
        .then(new RowWrites(db).begin())
        .then(
            db.joiningByHash(
                new Steps()
                    .then(db.fill("Find the keys that the run touched.", keys, withdrawal.keys()))
                    .then(histories.gather("TABLE " + keys, false))
                    .then(restored.steps())
                    .then(withdrawal.warnings())
                    .then(
                        corrections.ifAny(
                            histories.table(),
                            () ->
                                new Steps()
                                    .then(
                                        corrections.apply(
                                            histories.table(),
                                            "_stated_at",
                                            "s._origin = 'arrived'"))
                                    .then(
                                        source.storesOnlyChanges()
                                            ? List.of(corrections.resume(histories.table()))
                                            : List.of())))
                    .then(writes.startWith(keys))
                    .then(
                        new Differences(db, histories, writes)
                            .add(
                                restored.placed(),
                                restored.unplaced(),
                                db.dimension().history()
                                    ? db.text("@remove")
                                    : histories.hasLostRow()))))
        .then(writes.count())
        .then(
            db.run(
                "Take out of the journal the losers that were judged anew.",
                db.sql(
                        "DELETE FROM ${journal} WHERE ctid = ANY (ARRAY(SELECT _record FROM ${losers}))")
                    .with("losers", losers)))
        .then(writes.write(db.dimension().periods().type().sql(), true))
        .then(db.joiningByHash(List.of(histories.dropPinsOfLostVersions())))
        .then(new RepairLog(db).end("undo"));
  }
}
