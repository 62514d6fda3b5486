package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.SourceKind;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.table.UnknownRow;
import org.pgscd.engine.plan.table.Venue;
import org.pgscd.engine.plan.upkeep.PastPlan;
import org.pgscd.engine.plan.upkeep.PrunePlan;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;

/**
 * The plan of a merge: a fixed number of set-based statements, whatever the number of rows. Its
 * arguments are started_at, as_of, dry_run and force.
 */
public final class MergePlan {
  private final DimensionSql db;
  private final SourceRows source;
  private final Batch batch;
  private final Appends appends;
  private final Guards guards;

  public MergePlan(DimensionSql db, Feed feed) {
    this.db = db;
    source = new SourceRows(db, feed);
    batch = new Batch(db, source);
    appends = new Appends(db, source, batch.table());
    guards = new Guards(db, source, batch.table());
  }

  public List<Step> merge() {
    Steps steps = begin();
    if (db.venue() instanceof Venue.Here) {
      steps.then(
          new Step.Aside(
              "the short cut that fills an empty dimension.",
              Step.when(
                  "@first_load AND @short_cuts AND NOT @dry_run AND @triggers = ''",
                  new Deferred(
                      () ->
                          new Steps()
                              .then(new FirstLoad(db, source, batch.table()).steps())
                              .then(Step.when("@loaded", finish()))))));
    }
    steps.then(batch.take());
    if (db.options().limits().maxChangePercent() == null) {
      steps.then(Step.when("@@general = 0 AND NOT @dry_run AND @triggers = ''", everyday()));
    }
    return steps.then(Step.lazily(this::generalMerge));
  }

  /** Its arguments are a merge's, and blank_row. */
  public List<Step> preview() {
    KeyHistories histories = new KeyHistories(db);
    DifferenceWrites writes = new DifferenceWrites(db, new Differences(db, histories).table());
    RowWrites rows = new RowWrites(db);
    String changes =
        Sql.unionAll(
            List.of(
                rows.preview(appends.pending(), source.timeType()),
                rows.preview(writes.pending(), source.timeType())));
    return begin()
        .then(batch.take())
        .then(judge(histories, writes))
        .then(db.venue().leave(db.venue().rows(changes, PastPlan.rowChange()) + "\nORDER BY 1, 2"));
  }

  private Steps begin() {
    return new Steps()
        .then(db.venue().enter())
        .then(
            db.count(
                "See whether the dimension has rows.",
                db.sql(
                    "SELECT count(*) AS present FROM (SELECT FROM ${dimension} d WHERE ${d.member} LIMIT 1) d"),
                "present"))
        .then(
            db.let(
                "Fix the run's time, or refuse one that cannot be placed.",
                "SELECT *, '[[]]' AS scopes, '[]' AS scopes_over_limit, 0 AS inserted, 0 AS updated, 0 AS deleted, 0 AS rejected, "
                    + RowWrites.COUNTERS
                    + " FROM scd._begin_run(${label}, @as_of, @dry_run, @force, @@present = 0)"))
        .then(
            new Step.Aside(
                "the check for a table that was filled again from an older copy.",
                Step.when("@@present > 0", new LostWrites(db).refusal())))
        .then(
            db.dimension().declaration().unknown() == null
                ? List.of()
                : List.of(Step.when("@@present = 0 AND NOT @dry_run", new UnknownRow(db).insert())))
        .then(new SourceReading(db, source).open());
  }

  /** For a batch that holds only what {@link Appends} can write. */
  private List<Step> everyday() {
    return new MassDeletion(db, source, batch.table())
        .ifHarmless(
            new Steps()
                .then(new SourceReading(db, source).warnOfRowsBelowMark(batch.table(), "true"))
                .then(appends.writes())
                .then(DifferenceWrites.refuseIfOvertaken(db))
                .then(finish()));
  }

  private List<Step> generalMerge() {
    KeyHistories histories = new KeyHistories(db);
    DifferenceWrites writes = new DifferenceWrites(db, new Differences(db, histories).table());
    RowWrites rows = new RowWrites(db);
    return new Steps()
        .then(judge(histories, writes))
        .then(
            Step.when(
                "NOT @dry_run",
                new Steps()
                    .then(Step.when("@@appended > 0", appends.writes()))
                    .then(writes.write(source.timeType(), false))
                    .then(rows.verify(appends.pending()))
                    .then(rows.verify(writes.pending()))
                    .then(finish())))
        .then(result(db, "NULL::bigint"));
  }

  /** Applies the guards and the general rules, and writes only rejects. */
  private List<Step> judge(KeyHistories histories, DifferenceWrites writes) {
    SourceKind kind = db.kind();
    Rivals rivals = new Rivals(db, source, batch.table());
    Arrivals arrivals = new Arrivals(db, histories);
    Steps steps =
        new Steps()
            .then(batch.maskErased())
            .then(rivals.find())
            .then(histories.gather(batch.keys(), true))
            .then(new TextOrder(db, source).refusals(batch.table(), histories.table()))
            .then(rivals.findDeletionTies(histories.table()));
    if (BadRow.REUSED_POSITION.arisesIn(db)) {
      steps.then(new ReusedPositions(db).mark(batch.table(), histories.table()));
    }
    boolean stale = BadRow.STALE.arisesIn(db);
    if (stale) {
      steps.then(arrivals.markStale(batch.table(), "s._route = 'general'"));
    }
    MassDeletion massDeletion = new MassDeletion(db, source, batch.table());
    steps
        .then(guards.badRows())
        .then(massDeletion.refuseUnseen())
        .then(rivals.dropLosers(histories.table()));
    if (kind.restates()) {
      steps.then(new Restatements(db, histories).listLaterExtracts());
    }
    if (kind.placesArrivals()) {
      steps.then(arrivals.place(Sql.unionAll(List.of(batch.arrivals(), unobserved()))));
    }
    steps.then(
        new Differences(db, histories)
            .find(
                kind.placesArrivals() ? histories.arrived() : batch.arrivals(),
                stale
                    ? db.sql("SELECT DISTINCT ON (${key}) * FROM (${rows}) s")
                        .with("rows", batch.arrivals("s._problem = " + BadRow.STALE.literal()))
                    : "",
                "false"));
    return new Steps()
        .then(db.joiningByHash(steps))
        .then(writes.count())
        .then(massDeletion.refuseTooMany(writes.change()))
        .then(guards.massChange(List.of(appends.pending(), writes.pending())))
        .then(
            new SourceReading(db, source)
                .warnOfRowsBelowMark(
                    batch.table(), Sql.any("s._route <> 'general'", writes.stores())))
        .then(writes.warnOfReplacements());
  }

  /**
   * Rule 8: an extract does not observe a key whose rows it all rejected, unless its first try did.
   */
  private String unobserved() {
    if (!db.kind().restates() || !db.options().limits().rejects()) {
      return "";
    }
    Columns.Row mark =
        Arrivals.columns(db)
            .row()
            .from("s", db.columns(db.dimension().key()).add(db.columns(db.dimension().scope())))
            .from("s", "_at", "_stated_at", "_run", "_run_at")
            .set("_kind", "'unobserved'");
    return db.sql(
            """
            (SELECT DISTINCT ON (${s.key}) ${mark} FROM (${bad}) s
             WHERE NOT EXISTS (SELECT FROM ${batch} l WHERE ${l is s} AND l._problem IS NULL)
               AND NOT EXISTS (SELECT FROM jsonb_to_recordset(@extracts) e (scope jsonb, times ${time}[]) WHERE e.scope = ${scope} AND e.times[1] = s._at))
            """)
        .with("mark", mark)
        .with("bad", batch.arrivals(db.text("s._problem IS NOT NULL AND num_nulls(${s.key}) = 0")))
        .with("batch", batch.table())
        .with("scope", db.scope(Alias.S))
        .toString();
  }

  private List<Step> finish() {
    Steps logging =
        new Steps()
            .then(
                new Step.Run(
                    "Log the run.",
                    db.text(
                        """
                    SELECT scd._end_run(${label}, @run, @run_time, @started_at, @first_load, @scopes,
                                        @rows_read, @inserted, @updated, @deleted, @rejected)
                    """)));
    if (db.options().limits().retain() != null) {
      logging.then(new PrunePlan(db).retaining());
    }
    return logging.then(result(db, "@run::bigint"));
  }

  /** Ends a plan with a row of scd.merge_result. */
  static List<Step> result(DimensionSql db, String runId) {
    return db.venue()
        .leave(
            db.text(
                "SELECT "
                    + runId
                    + """
                 AS run_id, ${label}::text AS dimension, @rows_read::bigint AS rows_read,
                       @inserted::bigint AS inserted, @updated::bigint AS updated, @deleted::bigint AS deleted,
                       @rejected::bigint AS rejected, clock_timestamp() - @started_at::timestamptz AS elapsed
                """));
  }
}
