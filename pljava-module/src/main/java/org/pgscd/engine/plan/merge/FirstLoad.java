package org.pgscd.engine.plan.merge;

import java.util.List;
import java.util.stream.Collectors;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.plan.history.Derivation;
import org.pgscd.engine.plan.source.Batch;
import org.pgscd.engine.plan.source.Source;
import org.pgscd.engine.plan.source.SourceRows;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.table.Shards;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;

/** What an empty dimension can save. */
record FirstLoad(DimensionSql db, SourceRows rows) {

  /** From this many rows on, building indexes afterwards is faster than filling them. */
  private static final int MANY_ROWS = 20_000;

  /** Runs a large first load's insert into the dimension or the ledger without their indexes. */
  List<Step> indexingAfter(String table, Step insert) {
    return withoutIndexes(
        List.of(table), "@first_load AND NOT @dry_run AND @@taken >= " + MANY_ROWS, insert);
  }

  private List<Step> withoutIndexes(List<String> tables, String condition, Step insert) {
    if (db.location() instanceof Shards) {
      return List.of(insert);
    }
    String suspended =
        tables.stream()
            .map(table -> "scd._suspend_indexes(" + Sql.literal(db.term(table)) + ")")
            .collect(Collectors.joining(" || "));
    return List.of(
        Step.aside(
            "dropping the indexes before a large first load.",
            condition,
            () ->
                List.of(
                    new Step.Let(
                        "Drop them, where that loses nothing.",
                        "SELECT " + suspended + " AS indexes"))),
        insert,
        Step.aside(
            "building them again.",
            condition,
            () -> List.of(new Step.Run("Build them.", db.text("@@indexes")))));
  }

  /**
   * A source whose rows need no judging takes no work table. Each attempt checks and writes in one
   * statement, so it judges one reading, and writes nothing unless all is plain. A dry run writes
   * nothing, and what a trigger writes must be checked.
   */
  List<Step> finishIfPlain() {
    return db.location() instanceof Shards
        ? List.of()
        : List.of(
            Step.aside(
                "filling an empty dimension from a source that has no bad row and no duplicate.",
                "@first_load AND NOT @dry_run AND @triggers = ''",
                this::attempts));
  }

  private List<Step> attempts() {
    String large = "@@sampled = " + MANY_ROWS;
    List<Step> end = new RunLog(db).endMerge();
    Steps steps =
        new Steps()
            .then(
                new Step.Let(
                    "Sample the source: is it large, and do its keys repeat?",
                    db.sql(
                            """
                            SELECT coalesce(sum(n), 0) AS sampled, count(*) FILTER (WHERE n > 1) AS repeated, false AS loaded
                            FROM (SELECT count(*) AS n FROM (SELECT ${key} FROM (
                                    ${rows}) source LIMIT ${many}) sample GROUP BY ${key}) sample
                            """)
                        .with("rows", rows.query())
                        .with("many", MANY_ROWS)))
            .then(
                Step.when(
                    "@@repeated = 0",
                    withoutIndexes(List.of("dimension", "ledger"), large, loadSingleRows())));
    if (Source.of(db).observesRowsAsTheyAre()) {
      steps.then(
          Step.when(
              "NOT @loaded",
              new Steps()
                  .then(withoutIndexes(List.of("ledger"), large, recordRows()))
                  .then(
                      Step.when(
                          "@loaded", withoutIndexes(List.of("dimension"), large, derive())))));
    }
    return steps.then(Step.when("@loaded", end));
  }

  private Step recordRows() {
    Columns.Row entry = entry();
    for (Attribute attribute : db.dimension().attributes()) {
      entry.set(
          Alias.BARE.value(attribute),
          "CASE WHEN _kind = 'live' THEN " + Alias.BARE.value(attribute) + " END");
    }
    return new Step.Let(
        "Record each row, if none is bad and no two compete.",
        db.sql(
                """
                WITH source AS NOT MATERIALIZED (
                  ${rows}),
                verdict AS MATERIALIZED (
                  SELECT coalesce(sum(n), 0) AS n, bool_and(n = 1 AND flawed = 0) IS TRUE AS plain
                  FROM (SELECT count(*) AS n, count(_problem) AS flawed FROM source GROUP BY ${key}, ${identity}) source),
                recorded AS (
                  ${record})
                SELECT plain AS loaded, n AS rows_read FROM verdict
                """)
            .with("rows", rows.query())
            .with("identity", Sql.list(new Batch(db, rows).competingBy()))
            .with("record", record(entry, "source version WHERE (SELECT plain FROM verdict)")));
  }

  private Step derive() {
    return new Step.Let(
        "Derive every version, and add it.",
        db.sql(
                """
                WITH ${derivation},
                added AS (
                  ${insert})
                SELECT count(*) AS inserted, count(*) FILTER (WHERE _is_last AND _to IS NOT NULL) AS deleted FROM version
                """)
            .with("derivation", new Derivation(db).ofFirstLoad())
            .with(
                "insert",
                insert(
                    db.text(
                        "SELECT *, _effect AS _stated_at FROM version ORDER BY ${key}, _from"))));
  }

  private Template insert(String versions) {
    return new RowWrites(db).unjournaled(versions, db.dimension().carried(), rows.timeType());
  }

  private Columns entries() {
    return db.ledger().observation().add("_run", "bigint");
  }

  private Columns.Row entry() {
    return entries().row().from("version", rows.columns()).set("_run", db.text("@run::bigint"));
  }

  private Template record(Columns.Row entry, String from) {
    return db.ledger().insert(entries(), "SELECT " + entry + " FROM " + from);
  }

  /** A key's one live row is its one version. */
  private Step loadSingleRows() {
    return new Step.Let(
        "Load one version a key, if each key has one live row.",
        db.sql(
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
                SELECT plain AS loaded, n AS rows_read, CASE WHEN plain THEN n ELSE 0 END AS inserted FROM verdict
                """)
            .with("rows", rows.query())
            .when(
                "keys",
                true,
                db.dimension().key().size() == 1
                    ? "count(DISTINCT ${key}) FROM source"
                    : "count(*) FROM (SELECT DISTINCT ${key} FROM source) source")
            .with("from", db.periods().firstStart("_at"))
            .with("insert", insert("TABLE version"))
            .with("record", record(entry(), "version WHERE NOT (" + rowSaysAll() + ")")));
  }

  /** Whether adopting a version's row would give back its observation. */
  private String rowSaysAll() {
    Dimension dimension = db.dimension();
    if (db.ledger().ordered()
        || db.options().reading().landed()
        || !dimension.addedLater().isEmpty()) {
      return "false";
    }
    // A type 1 row has no time, which matters only if an earlier row can still come.
    boolean timeless = !db.timing().dated() && !db.options().reading().fullExtract();
    return Sql.all(
        dimension.history()
            ? db.sql("${from} = _at").with("from", db.periods().firstStart("_at")).toString()
            : String.valueOf(timeless),
        Sql.when(dimension.periods().minValidFrom() != null, "false"),
        Sql.when(dimension.inherits(), "_unstated IS NULL"));
  }
}
