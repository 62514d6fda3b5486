package org.pgscd.engine.plan.source;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.WorkTable;

/**
 * Takes from the source, in one statement, the rows that may be news, with those that compete with
 * them. Most of a large source is only compared, and never copied.
 */
public record Batch(DimensionSql db, SourceRows rows) {

  public WorkTable table() {
    return db.workTable(
        "batch",
        rows.columns()
            .addIf(
                pairsDeletions(),
                "_paired",
                "boolean") // whether it is live, and a deletion comes with it
            .addIf(
                db.options().reading().wholeHistory(),
                "_gone",
                "boolean") // whether the source lacks its whole key
            .add("_rows_read", "bigint")); // in the one row that has no _kind
  }

  /** Whether a run may bring both a live row and a deletion for one key and time. */
  boolean pairsDeletions() {
    Reading reading = db.options().reading();
    return db.timing().turns()
        && reading.deleted() != null
        && !db.timing().sequenced()
        && !reading.fullExtract();
  }

  /** The columns that, with the key, make two rows of one run compete. */
  public List<String> competingBy() {
    if (db.options().reading().landed()) {
      return Stream.concat(rows.orderNames().stream(), Stream.of("_at")).toList();
    }
    return db.timing().sequenced() ? rows.orderNames() : List.of("_at");
  }

  /** Rows of a landing compete only if they have one place in it, and that may be NULL. */
  String compete(String one, String other) {
    return Sql.all(
        db.sameKey(one, other),
        db.timing().sequenced()
            ? db.ledger().sameOrder(one, other)
            : one + "._at = " + other + "._at",
        Sql.when(
            db.options().reading().landed(),
            Sql.all(
                rows.orderNames().stream()
                    .map(name -> "%s.%s IS NOT DISTINCT FROM %s.%2$s".formatted(one, name, other))
                    .toList())));
  }

  /** Sets the variables rows_read and taken. */
  public List<Step> take() {
    Steps steps = new Steps().then(preferHashing());
    if (db.ledger().ordered() || db.timing().dated()) {
      steps.then(
          db.count(
              "See whether entries share their values, since that takes another join.",
              db.sql(
                  "SELECT count(*) AS sharing FROM (SELECT FROM ${ledger} WHERE NOT @few_rows AND _like IS NOT NULL LIMIT 1) entry"),
              "sharing"));
    }
    return steps
        .then(rows.incremental() ? withBitmaps(compare()) : List.of(compare()))
        .then(
            db.count(
                "Count the rows.",
                db.sql("SELECT max(_rows_read) AS rows_read, count(_kind) AS taken FROM ${batch}")
                    .with("batch", table()),
                "rows_read",
                "taken"));
  }

  /** Only a bitmap lets an index find both the rows past a mark and those that have none. */
  private List<Step> withBitmaps(Step step) {
    return List.of(
        db.let(
            "Allow bitmap scans.",
            "SELECT set_config('enable_bitmapscan', 'on', true) AS bitmapscan"),
        step,
        db.let(
            "Forbid them again.",
            "SELECT set_config('enable_bitmapscan', 'off', true) AS bitmapscan"));
  }

  /** The planner would sort wide rows that it takes for few, and shuns a hash for compound keys. */
  private Step preferHashing() {
    return new Step.Let(
        "Join keys by hash, unless one of its types can only be sorted.",
        db.sql(
                """
                SELECT set_config('enable_memoize', 'off', true) AS memoize, set_config('enable_mergejoin', (count(*) > 0)::text, true) AS mergejoin
                FROM pg_catalog.pg_operator WHERE oprname = '=' AND oprleft IN (${types}) AND oprright = oprleft AND NOT oprcanhash
                """)
            .with(
                "types",
                Sql.list(
                    db.dimension().key().stream()
                        .map(part -> Sql.literal(part.column().baseType()) + "::regtype")
                        .toList())));
  }

  private Step compare() {
    Source source = Source.of(db);
    Source.Sieve sieve = source.sieve();
    Columns columns = table().columns();
    // What an extract says of a key depends on all of its rows.
    Reading reading = db.options().reading();
    boolean byKey =
        reading.fullExtract() || reading.landed() || !(reading.dated() || db.timing().sequenced());
    return db.fill(
        "Compare the source with what is stored, and take the rows that differ.",
        table(),
        db.sql(
                """
                WITH source AS NOT MATERIALIZED (
                  ${rows}),
                ${fresh}
                differing AS MATERIALIZED (
                  SELECT ${source.key}, ${identity}source._problem IS NOT NULL AS _bad, ${competes} AS _competes
                  FROM ${read} source
                  ${joins}
                  -- As an equation, this test makes the planner expect some rows, but few.
                  WHERE CASE WHEN source._problem IS NULL AND ${known} THEN 0 ELSE 1 END = 1
                  ${other keys})
                SELECT ${row} FROM ${read} source WHERE EXISTS (SELECT FROM differing WHERE ${together}) AND coalesce(_problem IS NULL, false)
                UNION ALL SELECT ${row} FROM ${read} source WHERE EXISTS (SELECT FROM differing WHERE _bad) AND _problem IS NOT NULL
                ${read before}
                ${missing}
                UNION ALL SELECT ${total}
                """)
            .with("rows", rows.query())
            .with("blank", rows.columns().row())
            .when(
                "fresh",
                rows.incremental(),
                """
                fresh AS MATERIALIZED (
                  SELECT * FROM source WHERE _fresh
                  -- Adds no row. Marks newer than the statistics are taken for one row, which makes joins quadratic.
                  UNION ALL SELECT ${blank} FROM generate_series(1, 2000) WHERE (SELECT false)),
                """)
            .with("read", rows.incremental() ? "fresh" : "source")
            .with(
                "identity",
                byKey
                    ? ""
                    : competingBy().stream()
                        .map(name -> "source." + name + ", ")
                        .collect(Collectors.joining()))
            .with("competes", rows.incremental() ? sieve.competes() : "false")
            .with("joins", sieve.joins())
            .with("known", sieve.known())
            .with("keys", sieve.otherKeys())
            .when(
                "other keys",
                !sieve.otherKeys().isEmpty(),
                "UNION ALL SELECT *, false, true FROM (${keys}) marked")
            .with("row", columns.row().from("source", rows.columns()))
            .with(
                "together",
                byKey ? db.sameKey("differing", "source") : compete("differing", "source"))
            .when(
                "read before",
                rows.incremental(),
                """
                UNION ALL SELECT ${row} FROM source
                WHERE EXISTS (SELECT FROM differing WHERE _competes) AND NOT _fresh AND _problem IS NULL AND EXISTS (SELECT FROM differing WHERE ${together})
                """)
            .with("lacking", source.missing(columns))
            .when("missing", !source.missing(columns).isEmpty(), "UNION ALL ${lacking}")
            .with(
                "total",
                columns
                    .row()
                    .set(
                        "_rows_read",
                        "(SELECT count(*) FROM "
                            + (rows.incremental() ? "fresh" : "source")
                            + ")")));
  }

  /** Gives the rows of erased keys the values that those keys have now. */
  public Step maskErased() {
    Erasure erasure = new Erasure(db);
    List<String> assignments = new ArrayList<>(List.of("_kind = s._kind"));
    for (Attribute attribute : db.dimension().attributes()) {
      assignments.add(Alias.BARE.value(attribute) + " = " + erasure.masked(attribute, Alias.S));
    }
    if (db.dimension().inherits()) {
      assignments.add("_unstated = " + erasure.without(db.dimension().inheriting(), "s._unstated"));
    }
    if (db.options().limits().rejects()) {
      assignments.add("_source_row = " + erasure.maskedSourceRow("s._source_row", "l._columns"));
    }
    return Step.rare(
        "blanking what was erased, although the source sends it again.",
        "@erased",
        () ->
            db.joiningByHash(
                List.of(
                    db.run(
                        "Blank it.",
                        db.sql(
                                "UPDATE ${batch} s SET ${assignments}\nFROM ${ledger} l WHERE ${l is s} AND l._kind = 'erased' AND s._kind IN ('live', 'deleted')")
                            .with("batch", table())
                            .with("assignments", Sql.list(assignments))))));
  }
}
