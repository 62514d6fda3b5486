package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.plan.history.Timeline;
import org.pgscd.engine.plan.history.Versions;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.source.TextOrder;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/**
 * A short cut that fills an empty dimension straight from the source, with no work table. Its rules
 * are the {@link Timeline}'s. Each attempt checks and writes in one statement, so it judges one
 * reading, and writes nothing unless every row is plain.
 */
record FirstLoad(DimensionSql db, Source source, SourceRows rows) {
  /** From this many rows on, building indexes afterwards is faster than filling them. */
  private static final int MANY_ROWS = 20_000;

  /** Sets the variable loaded. */
  List<Step> steps() {
    Steps steps =
        new Steps()
            .then(
                db.count(
                    "Sample the source: is it large, and do its keys repeat?",
                    db.sql(
                            """
                        SELECT coalesce(sum(n), 0) AS sampled, count(*) FILTER (WHERE n > 1) AS repeated
                        FROM (SELECT count(*) AS n FROM (SELECT ${key} FROM (
                                ${rows}) s LIMIT ${many}) sample
                              GROUP BY ${key}) k
                        """)
                        .with("rows", rows.query())
                        .with("many", MANY_ROWS),
                    "sampled",
                    "repeated"))
            .then(
                new Step.Let(
                    "If it is large, drop the indexes of the empty tables, where that loses nothing.",
                    db.sql(
                            "SELECT false AS loaded, CASE WHEN @@sampled < ${many} THEN '' ELSE scd._suspend_indexes(${table}) || scd._suspend_indexes(${beside}) END AS indexes")
                        .with("many", MANY_ROWS)
                        .with("table", Sql.literal(db.term("dimension")))
                        .with("beside", Sql.literal(db.term("ledger")))))
            .then(Step.when("@@repeated = 0", oneRowAKey()));
    if (source.statesTimes()
        && db.dimension().addedLater().isEmpty()
        && !new TextOrder(db, rows).applies()) {
      steps.then(Step.when("NOT @loaded", inLittleMemory(wholeHistories())));
    }
    return steps.then(
        Step.when("@indexes <> ''", new Step.Run("Build the indexes.", db.text("@@indexes"))));
  }

  private List<Step> inLittleMemory(Step step) {
    return new Steps()
        .then(
            db.let(
                "Wide rows sort faster in runs that fit the processor's cache. Hashes keep their share.",
                """
            SELECT work_mem, set_config('work_mem', least(kb, 32768)::text, true) AS sort_mem,
                   set_config('hash_mem_multiplier', least(greatest(kb / 32768.0, 1), 1000)::text, true) AS hash_mem
            FROM current_setting('work_mem') work_mem, div(pg_size_bytes(work_mem), 1024) kb
            """))
        .then(db.joiningByHash(List.of(step)))
        .then(
            db.let(
                "Go back to the full work_mem.",
                "SELECT set_config('work_mem', @work_mem, true) AS work_mem, set_config('hash_mem_multiplier', '1', true) AS hash_mem"));
  }

  private Columns candidate() {
    return db.ledger().observation().add("_flawed", "boolean");
  }

  private Step oneRowAKey() {
    return attempt(
        "Load one version a key, if each key has one live row.",
        new Timeline(db, source, candidate()).ofSingleRows(),
        "NOT MATERIALIZED",
        db.sql(
                """
                SELECT n AS rows_read, n AS versions, n = (${keys}) AND flawed = 0 AS plain
                FROM (SELECT count(*) AS n, count(*) FILTER (WHERE _flawed OR _kind <> 'live') AS flawed FROM timeline) s
                """)
            .when(
                "keys",
                true,
                db.dimension().key().size() == 1
                    ? "SELECT count(DISTINCT ${key}) FROM timeline"
                    : "SELECT count(*) FROM (SELECT DISTINCT ${key} FROM timeline) k"));
  }

  private Step wholeHistories() {
    return attempt(
        "Load whole histories in one sort, if no two rows of a key compete.",
        new Timeline(db, source, candidate()).ofLaterRows(),
        "MATERIALIZED",
        db.sql(
            """
            SELECT count(*) AS rows_read, count(*) FILTER (WHERE _starts_stretch AND _kind = 'live') AS versions,
                   count(*) FILTER (WHERE _flawed OR _collides) = 0 AS plain
            FROM timeline
            """));
  }

  private Step attempt(String comment, Pipeline timeline, String materialized, Template verdict) {
    Versions versions = new Versions(db, source, timeline);
    boolean deletes = rows.table().deleted() != null || rows.table().end() != null;
    return new Step.Let(
        comment,
        db.sql(
                """
                WITH candidate AS NOT MATERIALIZED (
                  SELECT ${candidate} FROM (SELECT ${observation}, _problem IS NOT NULL AS _flawed FROM (
                    ${rows}) s) s),
                ${stages},
                timeline AS ${materialized} (TABLE ${last}),
                verdict AS MATERIALIZED (
                  ${verdict}),
                version AS (
                  ${versions}),
                added AS (
                  ${insert}${returning}),
                entries AS (
                  ${entries})
                SELECT plain AS loaded, rows_read, CASE WHEN plain THEN versions ELSE 0 END AS inserted${deleted} FROM verdict
                """)
            .with("candidate", candidate().row().from("s", candidate()))
            .with("observation", rows.asObservation())
            .with("rows", rows.query())
            .with("stages", timeline)
            .with("materialized", materialized)
            .with("last", timeline.last())
            .with("verdict", verdict)
            .with("versions", versions.versions(Versions.IN_WRITTEN_ORDER))
            .with(
                "insert",
                new RowWrites(db)
                    .unjournaled(
                        "SELECT * FROM version WHERE (SELECT plain FROM verdict)",
                        db.dimension().carried(),
                        rows.timeType(),
                        true))
            .with(
                "entries",
                db.ledger().insert(versions.entriesOfLaterRows("(SELECT plain FROM verdict)")))
            .when("returning", deletes, "\nRETURNING ${d.key}, ${d.open} AS _open")
            .when(
                "deleted",
                deletes,
                ",\n       (SELECT count(*) FROM (SELECT FROM added GROUP BY ${key} HAVING NOT bool_or(_open)) ended) AS deleted"));
  }
}
