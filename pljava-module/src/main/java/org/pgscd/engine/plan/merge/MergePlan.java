package org.pgscd.engine.plan.merge;

import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Batch;
import org.pgscd.engine.plan.source.Duplicates;
import org.pgscd.engine.plan.source.News;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceReading;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.source.TextOrder;
import org.pgscd.engine.plan.source.UnplacedDeletions;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.UnknownRow;
import org.pgscd.engine.plan.upkeep.PastPlan;
import org.pgscd.engine.sql.Step;

/**
 * The plan of a merge: a fixed number of set-based statements, whatever the number of rows. A dry
 * run and a preview record their observations like any run, and are rolled back.
 */
public record MergePlan(DimensionSql db, SourceRows rows) {
  public MergePlan(DimensionSql db, SourceTable table) {
    this(db, new SourceRows(db, table));
  }

  public Step merge() {
    RunLog log = new RunLog(db);
    return Step.of(
        begin(),
        new FirstLoad(db, rows).finishIfPlain(),
        new Batch(db, rows).take(),
        Step.when(
            "@@taken > 0", () -> Step.of(observe(), derive(), Step.when("NOT @dry_run", write()))),
        Step.when("@dry_run", log.result("NULL", Source.of(db).rowsRead())),
        log.endMerge());
  }

  public Step preview() {
    Step changes = PastPlan.listing(db, new Writes(db).pending().preview(rows.timeType()), "1, 2");
    return Step.of(begin(), new Batch(db, rows).take(), observe(), derive(), changes);
  }

  private Step begin() {
    Step members = UnknownRow.each(db, UnknownRow::insert);
    return Step.of(
        db.location().enter(),
        new RunLog(db).beginMerge(),
        Step.aside(
            "the check for a table that was filled again from an older copy.",
            "@@present > 0",
            new LostWrites(db)::refusal),
        members.isEmpty() ? Step.NONE : Step.when("@@present = 0 AND NOT @dry_run", members),
        new SourceReading(db, rows).open());
  }

  private Step observe() {
    String keys = "SELECT DISTINCT ${key} FROM ${batch} ORDER BY ${key}";
    Batch batch = new Batch(db, rows);
    News news = new News(db);
    return Step.of(
        Step.when("@@present > 0", new Adoption(db).ofUnrecordedKeys(keys)),
        db.dimension().declaration().widened() ? new UnplacedDeletions(db).place(keys) : Step.NONE,
        Step.rare(
            "blanking what was erased, although the source sends it again.",
            "@erased",
            batch::maskErased),
        new TextOrder(db, rows).refusals(),
        new Duplicates(db, batch).settle(),
        news.observe(batch),
        new Rederivation(db).begin(new Cuts(db).of(news.changes()), () -> news.observe(batch)),
        new Guards(db, rows).ofNews(),
        new MassDeletion(db).refusals(),
        db.reading().incremental() ? new SourceReading(db, rows).warnOfRowsBelowMark() : Step.NONE);
  }

  private Step derive() {
    return Step.of(
        Source.of(db).beforeRecording(),
        new FirstLoad(db, rows).indexingAfter("ledger", new News(db).record()),
        new Rederivation(db).derive(Rederivation.Purpose.CHANGE),
        new Writes(db).count(),
        new MassChange(db).refusals());
  }

  private Step write() {
    Writes writes = new Writes(db);
    Step insert = writes.insert(rows.timeType(), db.text("@first_load"));
    return Step.of(
        writes.update(),
        Step.when("@@inserted > 0", new FirstLoad(db, rows).indexingAfter("dimension", insert)),
        writes.verify());
  }
}
