package org.pgscd.engine.plan.merge;

import java.util.ArrayList;
import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.definition.SqlState;
import org.pgscd.engine.definition.Table;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Writer;
import org.pgscd.engine.sql.Deferred;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** The plan of a merge: a fixed number of set-based statements, whatever the number of rows. */
public final class MergePlan {
  private final DimensionSql terms;
  private final SourceRows intake;
  private final Writer writer;

  private MergePlan(Dimension dimension, Feed feed) {
    terms = new DimensionSql(dimension);
    intake = new SourceRows(terms, feed);
    writer = new Writer(terms);
  }

  /** Its arguments are started_at, as_of, dry_run and force. */
  public static List<Step> of(Dimension dimension, Feed feed) {
    return new MergePlan(dimension, feed).steps();
  }

  private List<Step> steps() {
    RunClock clock = new RunClock(terms);
    List<Step> steps = new ArrayList<>(clock.start());
    steps.addAll(openSource());
    steps.add(
        new Step.When(
            terms.sql("@first_load AND NOT @dry_run"),
            new Deferred(new FirstLoad(terms, intake, writer)::steps)));
    steps.add(new Step.When(terms.sql("NOT @loaded"), mergeBatch()));
    steps.add(
        new Step.When(
            terms.sql("@copied"), new Step.Run("Clean up.", "DROP TABLE pg_temp._scd_source")));
    steps.addAll(clock.finish());
    return steps;
  }

  private List<Step> openSource() {
    Table source = intake.feed().source();
    List<String> key = new ArrayList<>();
    for (Attribute part : terms.dimension().key()) {
      key.add(Sql.name(part.carried().source()));
    }
    return List.of(
        new Step.Let(
            "A plain scan is read in place. Any other source is read once, into a copy.",
            terms.sql(
                """
                SELECT CASE WHEN plain THEN ${source} ELSE 'pg_temp._scd_source' END AS source, NOT plain AS copied
                FROM scd._rereadable(${source}) plain
                """,
                "source",
                Sql.literal(Sql.name(source.name())))),
        new Step.When(
            terms.sql("@copied"),
            new Step.Run(
                "Copy the source.",
                "CREATE TEMP TABLE _scd_source AS SELECT * FROM " + Sql.name(source.name())),
            new Step.Run(
                "Tell the planner about its keys.",
                "ANALYZE pg_temp._scd_source (" + Sql.list(key) + ")")));
  }

  private List<Step> mergeBatch() {
    Guards guards = new Guards(terms, intake);
    List<Step> steps = new ArrayList<>();
    Batch batch = new Batch(terms, intake);
    steps.addAll(batch.take());
    steps.add(
        new Step.Let(
            "Count the routes. Work tables have no statistics, so from here on they are joined by hash.",
            """
        SELECT max(_rows_read) AS rows_read, count(*) FILTER (WHERE _kind = 'absent') AS absent,
               count(*) FILTER (WHERE _route IN ('new', 'change')) AS inserted,
               count(*) FILTER (WHERE _route IN ('change', 'end', 'overwrite')) AS updated,
               count(*) FILTER (WHERE _route = 'end') AS deleted,
               bool_or(_route <> 'general') AS appends, bool_or(_route = 'general') AS general, bool_or(NOT _alone) AS keys_repeat,
               set_config('enable_nestloop', 'off', true), set_config('enable_mergejoin', 'off', true) AS enable_mergejoin
        FROM pg_temp._scd_batch"""));
    if (batch.dropsRepeats()) {
      steps.add(new Step.When(terms.sql("@keys_repeat"), batch.dropRepeats()));
    }
    steps.add(new Step.When(terms.sql("@general"), new Deferred(guards::badRows)));
    if (terms.options().closesMissing()) {
      steps.add(guards.massDeletion());
    }
    steps.add(
        new Step.When(terms.sql("@appends AND NOT @dry_run"), new Appends(terms, intake).writes()));
    Splits splits = new Splits(terms, intake, writer);
    if (splits.apply()) {
      steps.add(new Step.When(terms.sql("@general"), new Deferred(splits::steps)));
    }
    steps.add(new Step.When(terms.sql("@general"), new Deferred(this::generalRules)));
    steps.add(
        terms.raiseIf(
            "NOT @dry_run AND @written::bigint <> @updated::bigint",
            SqlState.CONCURRENT_WRITE,
            "rows of dimension " + terms.options().label() + " changed during the merge",
            "format('Only %s of %s rows could be updated.', @written, @updated)",
            "Merge again. If this repeats, look for another writer, or a trigger that skips updates."));
    steps.add(new Step.Run("Clean up.", "DROP TABLE pg_temp._scd_batch"));
    return steps;
  }

  private List<Step> generalRules() {
    Dimension dimension = terms.dimension();
    Timeline timeline = new Timeline(terms, intake);
    Versions versions = new Versions(terms);
    VersionWrites versionWrites = new VersionWrites(terms, intake, writer);
    List<Step> steps = new ArrayList<>();
    if (terms.options().closesMissing() && !terms.options().dated()) {
      steps.add(
          new Step.Let(
              "Find the full extract that follows a backfill.",
              terms.sql(
                  "SELECT min(run_time)::${time} AS next_extract FROM scd._extract\nWHERE dimension = ${label} AND run_time > @run_time AND run_time::${time} > ${run_at}")));
    }
    steps.add(new KeyHistories(terms, intake).gather());
    steps.add(timeline.build());
    if (dimension.history()) {
      steps.add(timeline.warnOfReplacements());
    }
    steps.add(versions.build());
    steps.add(versions.count());
    if (dimension.has(Service.TOMBSTONE)) {
      steps.add(versionWrites.countTombstones());
    }
    List<Step> writes = new ArrayList<>(versionWrites.steps());
    writes.add(new LedgerWrites(terms, intake, writer).rewrite());
    steps.add(new Step.When(terms.sql("NOT @dry_run"), writes));
    steps.add(
        new Step.Run(
            "Clean up.",
            "DROP TABLE pg_temp._scd_pool, pg_temp._scd_timeline, pg_temp._scd_version"));
    return steps;
  }
}
