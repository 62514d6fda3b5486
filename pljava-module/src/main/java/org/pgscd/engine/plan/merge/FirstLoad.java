package org.pgscd.engine.plan.merge;

import java.util.List;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.plan.history.Derivation;
import org.pgscd.engine.plan.source.Batch;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.table.Shards;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;

/** What an empty dimension can save. */
record FirstLoad(DimensionSql db, SourceRows rows) {
  /** From this many rows on, building indexes afterwards is faster than filling them. */
  private static final int MANY_ROWS = 20_000;

  /** Runs a large first load's insert into the dimension or the ledger without their indexes. */
  Step indexingAfter(String table, Step insert) {
    return withoutIndexes(
        "@first_load AND NOT @dry_run AND @@taken >= " + MANY_ROWS, insert, table);
  }

  private Step withoutIndexes(String condition, Step insert, String... tables) {
    String suspended =
        Sql.list(
            List.of(tables), table -> "scd._suspend_indexes(" + Sql.literal(db.term(table)) + ")");
    Step drop =
        db.let("Drop them, where that loses nothing.", "SELECT concat(${suspended}) AS @=indexes")
            .with("suspended", suspended);
    return db.location() instanceof Shards
        ? insert
        : Step.of(
            Step.aside("dropping the indexes before a large first load.", condition, () -> drop),
            insert,
            Step.aside(
                "building them again.", condition, () -> db.execute("Build them.", "@@indexes")));
  }

  /**
   * A source whose rows need no judging takes no work table. Each attempt checks and writes in one
   * statement, so it judges one reading, and writes nothing unless all is plain. A dry run writes
   * nothing, and what a trigger writes must be checked.
   */
  Step finishIfPlain() {
    return db.location() instanceof Shards
        ? Step.NONE
        : Step.aside(
            "filling an empty dimension from a source that has no bad row and no duplicate.",
            "@first_load AND NOT @dry_run AND @triggers = ''",
            this::attempts);
  }

  private Step attempts() {
    String large = "@@sampled = " + MANY_ROWS;
    Step manyRowsAKey =
        Step.when(
            "NOT @loaded",
            () ->
                Step.of(
                    withoutIndexes(large, recordRows(), "ledger"),
                    Step.when("@loaded", withoutIndexes(large, derive(), "dimension"))));
    return Step.of(
        db.let(
                "Sample the source: is it large, and do its keys repeat?",
                """
                SELECT coalesce(sum(n), 0) AS @=sampled, count(*) FILTER (WHERE n > 1) AS @=repeated, false AS @=loaded, 0 AS @=rows_read
                FROM (SELECT count(*) AS n FROM (SELECT ${key} FROM (
                        ${rows}) source LIMIT ${many}) sample GROUP BY ${key}) sample
                """)
            .with("rows", rows.query())
            .with("many", MANY_ROWS),
        Step.when("@@repeated = 0", withoutIndexes(large, loadSingleRows(), "dimension", "ledger")),
        Source.of(db).observesRowsAsTheyAre() ? manyRowsAKey : Step.NONE,
        Step.when("@loaded", new RunLog(db).endMerge()));
  }

  private Step recordRows() {
    Columns.Row entry =
        entry()
            .setEach(
                db.dimension().attributes(),
                each -> Sql.onlyIf("_kind = 'live'", Sql.workName(each)));
    return db.let(
            "Record each row, if none is bad and no two compete.",
            """
            WITH source AS NOT MATERIALIZED (
              ${rows}),
            verdict AS MATERIALIZED (
              SELECT coalesce(sum(n), 0) AS n, bool_and(n = 1 AND flawed = 0) IS TRUE AS plain
              FROM (SELECT count(*) AS n, count(_problem) AS flawed FROM source GROUP BY ${key}, ${identity}) source),
            recorded AS (
              ${record})
            SELECT plain AS @=loaded, n AS @=rows_read FROM verdict
            """)
        .with("rows", rows.query())
        .with("identity", Sql.list(new Batch(db, rows).competingBy()))
        .with("record", record(entry, "source version WHERE (SELECT plain FROM verdict)"));
  }

  private Step derive() {
    String versions = "SELECT *, _effect AS _stated_at FROM version ORDER BY ${key}, _from";
    return db.let(
            "Derive every version, and add it.",
            """
            WITH observed AS (SELECT ${columns}, _run, _id, NULL::bigint AS _skipped, false AS _patched FROM ${ledger}),
            ${stages},
            added AS (
              ${insert})
            SELECT count(*) AS @=inserted, count(*) FILTER (WHERE _is_last AND _to IS NOT NULL) AS @=deleted FROM version
            """)
        .with("columns", Sql.list(db.ledger().observation().names()))
        .with("stages", new Derivation(db).stages())
        .with("insert", new RowWrites(db).unjournaled(versions, rows.timeType()));
  }

  private Columns.Row entry() {
    return db.ledger()
        .entry()
        .row()
        .from("version", rows.columns())
        .set("_run", db.text("@run::bigint"));
  }

  private Template record(Columns.Row entry, String from) {
    return db.ledger().insert(db.ledger().entry(), "SELECT " + entry + " FROM " + from);
  }

  /** A key's one live row is its one version. */
  private Step loadSingleRows() {
    String keys =
        db.dimension().key().size() == 1
            ? "count(DISTINCT ${key}) FROM source"
            : "count(*) FROM (SELECT DISTINCT ${key} FROM source) source";
    return db.let(
            "Load one version a key, if each key has one live row.",
            """
            WITH source AS NOT MATERIALIZED (
              ${rows}),
            verdict AS MATERIALIZED (
              SELECT n, n = (SELECT ${keys}) AND flawed = 0 AS plain
              FROM (SELECT count(*) AS n, count(*) FILTER (WHERE _problem IS NOT NULL OR _kind <> 'live') AS flawed FROM source) source),
            version AS NOT MATERIALIZED (
              SELECT *, ${from} AS _from, NULL::${time} AS _to, 'C'::text AS _status, 1 AS _number, _at AS _stated_at FROM source WHERE (SELECT plain FROM verdict)),
            added AS (
              ${insert}),
            recorded AS (
              ${record})
            SELECT plain AS @=loaded, n AS @=rows_read, CASE WHEN plain THEN n ELSE 0 END AS @=inserted FROM verdict
            """)
        .with("rows", rows.query())
        .with("keys", db.text(keys))
        .with("from", db.periods().firstStart("_at"))
        .with("insert", new RowWrites(db).unjournaled("TABLE version", rows.timeType()))
        .with("record", record(entry(), "version WHERE NOT (" + rowSaysAll() + ")"));
  }

  /** Whether adopting a version's row would give back its observation. */
  private String rowSaysAll() {
    Dimension dimension = db.dimension();
    Reading reading = db.reading();
    // A type 1 row has no time, which matters only if an earlier row can still come.
    boolean showsTime =
        dimension.history()
            ? dimension.periods().minValidFrom() == null
            : !reading.dated() && !reading.fullExtract();
    return !showsTime || reading.ordered() || reading.landed() || !dimension.addedLater().isEmpty()
        ? "false"
        : Sql.all(
            db.text("${history?${slot of _at} = _at}"), db.text("${inherits?_unstated IS NULL}"));
  }
}
