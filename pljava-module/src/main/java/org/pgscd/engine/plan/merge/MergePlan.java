package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.definition.Role;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.plan.history.Adoption;
import org.pgscd.engine.plan.history.Cuts;
import org.pgscd.engine.plan.history.Rederivation;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Batch;
import org.pgscd.engine.plan.source.Duplicates;
import org.pgscd.engine.plan.source.News;
import org.pgscd.engine.plan.source.PrunedRows;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceReading;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.source.TextOrder;
import org.pgscd.engine.plan.source.UnplacedDeletions;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.UnknownRow;
import org.pgscd.engine.plan.upkeep.PastPlan;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;

/**
 * The plan of a merge: a fixed number of set-based statements, whatever the number of rows. Its
 * arguments are started_at, as_of, dry_run and force. A dry run and a preview record their
 * observations like any run, and are rolled back.
 */
public final class MergePlan {
  private final DimensionSql db;
  private final SourceRows rows;
  private final Batch batch;
  private final News news;
  private final Writes writes;
  private final RunLog log;

  public MergePlan(DimensionSql db, SourceTable table) {
    this.db = db;
    rows = new SourceRows(db, table);
    batch = new Batch(db, rows);
    news = new News(db);
    writes = new Writes(db);
    log = new RunLog(db);
  }

  public List<Step> merge() {
    return new Steps()
        .then(begin())
        .then(new FirstLoad(db, rows).finishIfPlain())
        .then(batch.take())
        .then(
            Step.when(
                "@@taken > 0",
                new Deferred(
                    () ->
                        new Steps()
                            .then(observe())
                            .then(derive())
                            .then(Step.when("NOT @dry_run", write())))))
        .then(Step.when("@dry_run", log.endDryRun()))
        .then(log.endMerge());
  }

  /** Its arguments are a merge's, and blank_row. */
  public List<Step> preview() {
    String changes = writes.pending().preview(rows.timeType());
    return new Steps()
        .then(begin())
        .then(batch.take())
        .then(observe())
        .then(derive())
        .then(
            db.location()
                .leave(db.location().rows(changes, PastPlan.rowChange()) + "\nORDER BY 1, 2"));
  }

  private List<Step> begin() {
    return new Steps()
        .then(db.location().enter())
        .then(log.beginMerge())
        .then(
            Step.aside(
                "the check for a table that was filled again from an older copy.",
                "@@present > 0",
                new LostWrites(db)::refusal))
        .then(
            db.options().unknownMembers().isEmpty()
                ? List.of()
                : List.of(
                    Step.when(
                        "@@present = 0 AND NOT @dry_run",
                        UnknownRow.declared(db).stream().map(UnknownRow::insert).toList())))
        .then(new SourceReading(db, rows).open());
  }

  private List<Step> observe() {
    String keys =
        db.text("SELECT DISTINCT ${key} FROM ")
            + " "
            + batch.table()
            + " ORDER BY "
            + db.term("key");
    Guards guards = new Guards(db, rows);
    return new Steps()
        .then(Step.when("@@present > 0", new Adoption(db).ofUnrecordedKeys(keys)))
        .then(new UnplacedDeletions(db).place(keys))
        .then(batch.maskErased())
        .then(new TextOrder(db, batch).refusals())
        .then(new Duplicates(db, batch).settle())
        .then(findNews())
        .then(new Rederivation(db).begin(new Cuts(db).of(news.changes()), this::findNews))
        .then(guards.ofNews())
        .then(new MassDeletion(db).refusals())
        .then(new SourceReading(db, rows).warnOfRowsBelowMark(news.table()));
  }

  private List<Step> findNews() {
    return new Steps().then(news.observe(batch)).then(new PrunedRows(db).drop());
  }

  private List<Step> derive() {
    return new Steps()
        .then(Source.of(db).beforeRecording())
        .then(new FirstLoad(db, rows).indexingAfter("ledger", news.record()))
        .then(new Rederivation(db).derive(""))
        .then(writes.count())
        .then(new Guards(db, rows).massChange(writes.pending()))
        .then(
            db.dimension().withRole(Role.TRACK).isEmpty()
                ? List.of()
                : List.of(new BlankedColumn(db).refusal()));
  }

  private List<Step> write() {
    return new Steps()
        .then(writes.update())
        .then(
            Step.when(
                "@@inserted > 0",
                new FirstLoad(db, rows)
                    .indexingAfter(
                        "dimension", writes.insert(rows.timeType(), db.text("@first_load")))))
        .then(writes.verify());
  }
}
