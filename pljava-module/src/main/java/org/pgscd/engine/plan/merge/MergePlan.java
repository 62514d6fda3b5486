package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.plan.history.Writes;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceReading;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.Shards;
import org.pgscd.engine.plan.table.UnknownRow;
import org.pgscd.engine.plan.upkeep.PastPlan;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;

/**
 * The plan of a merge: a fixed number of set-based statements, whatever the number of rows. Its
 * arguments are started_at, as_of, dry_run and force.
 */
public final class MergePlan {
  /** A dry run writes nothing, and what a trigger writes must be checked. */
  private static final String PLAIN_RUN = "NOT @dry_run AND @triggers = ''";

  private final DimensionSql db;
  private final Source source;
  private final SourceRows rows;
  private final Batch batch;
  private final SingleRows singles;
  private final Writes writes;
  private final RunLog log;

  public MergePlan(DimensionSql db, SourceTable table) {
    this.db = db;
    source = Source.of(db);
    rows = new SourceRows(db, table);
    batch = new Batch(db, source, rows);
    singles = new SingleRows(db, source, rows);
    writes = new Writes(db);
    log = new RunLog(db);
  }

  public List<Step> merge() {
    return new Steps()
        .then(begin())
        .then(finishIfFirstLoad())
        .then(batch.take())
        .then(finishIfOnlySingleRows())
        .then(
            Step.lazily(
                () ->
                    new Steps()
                        .then(findAppends())
                        .then(findRederivedVersions())
                        .then(check())
                        .then(write())));
  }

  /** Its arguments are a merge's, and blank_row. */
  public List<Step> preview() {
    String changes = writes.pending().preview(rows.timeType());
    return new Steps()
        .then(begin())
        .then(batch.take())
        .then(findAppends())
        .then(findRederivedVersions())
        .then(check())
        .then(
            db.location()
                .leave(db.location().rows(changes, PastPlan.rowChange()) + "\nORDER BY 1, 2"));
  }

  private List<Step> begin() {
    return new Steps()
        .then(db.location().enter())
        .then(log.beginMerge())
        .then(
            new Step.Aside(
                "the check for a table that was filled again from an older copy.",
                Step.when("@@present > 0", new LostWrites(db).refusal())))
        .then(
            db.options().unknownMembers().isEmpty()
                ? List.of()
                : List.of(
                    Step.when(
                        "@@present = 0 AND NOT @dry_run",
                        UnknownRow.declared(db).stream().map(UnknownRow::insert).toList())))
        .then(new SourceReading(db, rows).open());
  }

  private List<Step> finishIfFirstLoad() {
    if (db.location() instanceof Shards) {
      return List.of();
    }
    Deferred load =
        new Deferred(
            () ->
                new Steps()
                    .then(new FirstLoad(db, source, rows).steps())
                    .then(Step.when("@loaded", log.endMerge())));
    return List.of(
        new Step.Aside(
            "the short cut that fills an empty dimension.",
            Step.when("@first_load AND @short_cuts AND " + PLAIN_RUN, load)));
  }

  /** The everyday end of a merge, where no guard can have anything to say. */
  private List<Step> finishIfOnlySingleRows() {
    Steps write =
        new Steps()
            .then(new SourceReading(db, rows).warnOfRowsBelowMark(batch.table(), "true"))
            .then(singles.writeRows(batch.table()))
            .then(ifSingleRows(singles.writeEntries(batch.table())))
            .then(log.endMerge());
    boolean limitsChanges = db.options().limits().maxChangePercent() != null;
    return List.of(
        Step.when(
            Sql.all(
                "@@not_singles = 0",
                Sql.when(limitsChanges, "@@updated <= " + Guards.FEW_KEYS),
                PLAIN_RUN),
            massDeletion().ifHarmless(write)));
  }

  private List<Step> findAppends() {
    return new Steps()
        .then(
            db.joiningByHash(
                List.of(
                    new Appends(db, source, rows, batch.table()).find(writes),
                    new GeneralPath(db, source, rows, batch.table()).takeOver(writes.table()))))
        .then(ifSingleRows(singles.addTo(writes, batch.table())))
        .then(writes.count());
  }

  private List<Step> findRederivedVersions() {
    Deferred derive =
        new Deferred(
            () ->
                new Steps()
                    .then(new GeneralPath(db, source, rows, batch.table()).find(writes))
                    .then(writes.count()));
    return List.of(Step.when("@@rederived > 0", derive));
  }

  private List<Step> check() {
    return new Steps()
        .then(massDeletion().refuseUnseen())
        .then(massDeletion().refuseTooMany(writes.table()))
        .then(new Guards(db, rows, batch.table()).massChange(writes.pending()))
        .then(
            new SourceReading(db, rows)
                .warnOfRowsBelowMark(
                    batch.table(), Sql.any("s._route <> 'general'", writes.stores())))
        .then(writes.warnOfReplacements());
  }

  private List<Step> write() {
    return new Steps()
        .then(
            Step.when(
                "NOT @dry_run",
                new Steps()
                    .then(ifSingleRows(singles.writeEntries(batch.table())))
                    .then(writes.write(rows.timeType(), false))
                    .then(log.endMerge())))
        .then(log.endDryRun());
  }

  private static List<Step> ifSingleRows(List<Step> steps) {
    return steps.isEmpty() ? steps : List.of(Step.when("@@singles > 0", steps));
  }

  private MassDeletion massDeletion() {
    return new MassDeletion(db, source, rows, batch.table());
  }
}
