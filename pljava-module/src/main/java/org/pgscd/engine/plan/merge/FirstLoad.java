package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Pipeline;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * A short cut that fills an empty dimension straight from the source, with no work table. It has no
 * rules of its own: it feeds {@link Appends}' or the {@link Timeline}'s. Each attempt checks and
 * writes in one statement, so it judges one reading, and writes nothing unless every row is plain.
 * It makes the benchmark's initial load 9 times as fast.
 */
record FirstLoad(DimensionSql db, SourceRows source, WorkTable batch) {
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
                        .with("rows", source.query())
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
    if (db.kind().dated()
        && db.dimension().late().isEmpty()
        && !new TextOrder(db, source).applies()) {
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

  private Step oneRowAKey() {
    Appends appends = new Appends(db, source, batch);
    String plain = "(SELECT * FROM routed WHERE (SELECT plain FROM verdict))";
    return attempt(
        "Load one version a key, if each key has one live row.",
        db.sql(
                """
                routed AS NOT MATERIALIZED (
                  SELECT ${row} FROM (
                    ${rows}) s),
                verdict AS MATERIALIZED (
                  SELECT n AS rows_read, n AS versions, n = (${keys}) AND flawed = 0 AS plain
                  FROM (SELECT count(*) AS n, count(*) FILTER (WHERE _problem IS NOT NULL OR _kind <> 'live') AS flawed FROM routed s) o)
                """)
            .with("row", batch.row().from("s", source.columns()).set("_route", "'new'::text"))
            .with("rows", source.query())
            .with(
                "keys",
                db.text(
                    db.dimension().key().size() == 1
                        ? "SELECT count(DISTINCT ${key}) FROM routed"
                        : "SELECT count(*) FROM (SELECT DISTINCT ${key} FROM routed) k")),
        appends.opened(plain),
        appends.entries(plain));
  }

  private Step wholeHistories() {
    Versions versions = new Versions(db);
    Columns candidate = db.ledger().observation().add("_flawed", "boolean");
    Pipeline timeline = new Timeline(db, candidate).cutUnrivalled();
    // Where every observation is visible, an entry can tell its version's values without the
    // version.
    boolean joins =
        timeline.has("_next_at")
            || (!db.dimension().history() && !db.dimension().observed().isEmpty());
    Alias lender = Alias.work("v");
    return attempt(
        "Load whole histories in one sort, if no two rows of a key are rivals.",
        db.sql(
                """
                candidate AS (
                  SELECT ${row} FROM (SELECT ${arrival}, _problem IS NOT NULL AS _flawed FROM (
                    ${rows}) s) s),
                ${stages},
                timeline AS MATERIALIZED (TABLE ${last}),
                verdict AS MATERIALIZED (
                  SELECT count(*) AS rows_read, count(*) FILTER (WHERE _breaks AND _kind = 'live') AS versions,
                         count(*) FILTER (WHERE _flawed OR _crowded) = 0 AS plain
                  FROM timeline),
                version AS (
                  ${versions})
                """)
            .with("row", candidate.row().from("s", candidate))
            .with("arrival", Arrivals.of(db, source.columns()))
            .with("rows", source.query())
            .with("stages", timeline)
            .with("last", timeline.last())
            .with("versions", versions.versions()),
        "SELECT * FROM version WHERE (SELECT plain FROM verdict)",
        db.sql(
                """
                SELECT ${entry} FROM (${kept}) s
                ${join}
                WHERE (SELECT plain FROM verdict) AND (${implied}) IS NOT TRUE
                """)
            .with("entry", versions.entry(db.ledger().entry(), lender))
            .with("kept", versions.kept(false))
            .with(
                "join",
                joins
                    ? "LEFT JOIN version v ON "
                        + db.sameKey("v", "s")
                        + " AND v._stretch = s._lender"
                    : versions.joinOwn())
            .with("implied", versions.standsFor(lender)));
  }

  private Step attempt(String comment, Template judged, Object versions, Object entries) {
    return new Step.Let(
        comment,
        db.sql(
                """
                WITH ${judged},
                added AS (
                  ${versions}${returning}),
                entries AS (
                  ${entries})
                SELECT plain AS loaded, rows_read, CASE WHEN plain THEN versions ELSE 0 END AS inserted${deleted} FROM verdict
                """)
            .with("judged", judged)
            .with(
                "versions",
                new RowWrites(db)
                    .unjournaled(versions, db.dimension().carried(), source.timeType(), true))
            .with("entries", db.ledger().insert(entries))
            .when(
                "returning",
                source.feed().deleted() != null,
                "\nRETURNING ${d.key}, ${d.open} AS _open")
            .when(
                "deleted",
                source.feed().deleted() != null,
                ",\n       (SELECT count(*) FROM (SELECT FROM added GROUP BY ${key} HAVING NOT bool_or(_open)) ended) AS deleted"));
  }
}
