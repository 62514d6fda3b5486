package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Reading;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.Erasure;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Takes from the source, in one statement, the rows that may be news, with those that compete with
 * them. Most of a large source is only compared, and never copied.
 */
public record Batch(DimensionSql db, SourceRows rows) {
  Columns columns() {
    return rows.columns()
        .addIf(pairsDeletions(), "_paired", "boolean") // whether it is live, beside a deletion
        .addIf(db.reading().wholeHistory(), "_gone", "boolean") // whether its whole key is
        .add("_rows_read", "bigint"); // in the one row that has no _kind
  }

  /** Whether a run may bring both a live row and a deletion for one key and time. */
  boolean pairsDeletions() {
    return db.timing().turns()
        && db.reading().deleted() != null
        && !db.timing().sequenced()
        && !db.reading().fullExtract();
  }

  /** The columns that, with the key, make two rows of one run compete. */
  public List<String> competingBy() {
    List<String> order = db.ledger().orderNames();
    if (db.reading().landed()) {
      return Stream.concat(order.stream(), Stream.of("_at")).toList();
    }
    return db.timing().sequenced() ? order : List.of("_at");
  }

  /** Rows of a landing compete only if they have one place in it, and that may be NULL. */
  String compete(String one, String other) {
    String samePlace = one + ".%1$s IS NOT DISTINCT FROM " + other + ".%1$s";
    return Sql.all(
        db.sameKey(one, other),
        db.timing().sequenced()
            ? db.ledger().sameOrder(one, other)
            : one + "._at = " + other + "._at",
        Sql.when(db.reading().landed(), Sql.all(db.ledger().orderNames(), samePlace::formatted)));
  }

  public Step take() {
    Step sharing =
        db.count(
            "See whether entries share their values, since that takes another join.",
            "SELECT count(*) AS @=sharing FROM (SELECT FROM ${ledger} WHERE NOT @few_rows AND _like IS NOT NULL LIMIT 1) entry");
    return Step.of(
        preferHashing(),
        db.reading().dated() ? sharing : Step.NONE,
        db.reading().incremental() ? Step.of(bitmaps(true), compare(), bitmaps(false)) : compare(),
        db.count(
            "Count the rows.",
            "SELECT max(_rows_read) AS @=rows_read, count(_kind) AS @=taken FROM ${batch}"));
  }

  /** Only a bitmap lets an index find both the rows past a mark and those that have none. */
  private Step bitmaps(boolean allowed) {
    return db.let(
        allowed ? "Allow bitmap scans." : "Forbid them again.",
        "SELECT set_config('enable_bitmapscan', '" + allowed + "', true) AS bitmapscan");
  }

  /** The planner would sort wide rows that it takes for few, and shuns a hash for compound keys. */
  private Step preferHashing() {
    return db.let(
            "Join keys by hash, unless one of its types can only be sorted.",
            """
            SELECT set_config('enable_memoize', 'off', true) AS memoize, set_config('enable_mergejoin', (count(*) > 0)::text, true) AS mergejoin
            FROM pg_catalog.pg_operator WHERE oprname = '=' AND oprleft IN (${types}) AND oprright = oprleft AND NOT oprcanhash
            """)
        .with(
            "types",
            Sql.list(db.dimension().key(), part -> Sql.literal(part.type()) + "::regtype"));
  }

  private Step compare() {
    Source source = Source.of(db);
    Source.Sieve sieve = source.sieve();
    Reading reading = db.reading();
    // What an extract says of a key depends on all of its rows.
    boolean byKey =
        reading.fullExtract() || reading.landed() || !(reading.dated() || db.timing().sequenced());
    String read = reading.incremental() ? "fresh" : "source";
    String missing = source.missing(columns());
    return db.fill(
            "Compare the source with what is stored, and take the rows that differ.",
            WorkTable.BATCH,
            """
            WITH source AS NOT MATERIALIZED (
              ${rows}),
            ${incremental?fresh AS MATERIALIZED (
              SELECT * FROM source WHERE _fresh
              -- Adds no row. Marks newer than the statistics are taken for one row, which makes joins quadratic.
              UNION ALL SELECT ${blank} FROM generate_series(1, 2000) WHERE (SELECT false)),}
            differing AS MATERIALIZED (
              SELECT ${source.key}, ${not by key?${identity}, }source._problem IS NOT NULL AS _bad, ${competes} AS _competes
              FROM ${read} source
              ${joins}
              -- As an equation, this test makes the planner expect some rows, but few.
              WHERE CASE WHEN source._problem IS NULL AND ${known} THEN 0 ELSE 1 END = 1
              ${has other keys?UNION ALL SELECT *, false, true FROM (${other keys}) marked})
            SELECT ${row} FROM ${read} source WHERE EXISTS (SELECT FROM differing WHERE ${together}) AND coalesce(_problem IS NULL, false)
            UNION ALL SELECT ${row} FROM ${read} source WHERE EXISTS (SELECT FROM differing WHERE _bad) AND _problem IS NOT NULL
            ${incremental?UNION ALL SELECT ${row} FROM source
              WHERE EXISTS (SELECT FROM differing WHERE _competes) AND NOT _fresh AND _problem IS NULL AND EXISTS (SELECT FROM differing WHERE ${together})}
            ${missing}
            UNION ALL SELECT ${total}
            """)
        .with("rows", rows.query())
        .with("blank", rows.columns().row())
        .with("read", read)
        .with("by key", byKey)
        .with("identity", Sql.list(competingBy(), name -> "source." + name))
        .with("competes", reading.incremental() ? db.text(sieve.competes()) : "false")
        .with("joins", sieve.joins())
        .with("known", sieve.known())
        .with("has other keys", !sieve.otherKeys().isEmpty())
        .with("other keys", db.text(sieve.otherKeys()))
        .with("row", columns().row().from("source", rows.columns()))
        .with(
            "together", byKey ? db.sameKey("differing", "source") : compete("differing", "source"))
        .with("missing", Sql.when(!missing.isEmpty(), "UNION ALL " + missing))
        .with("total", columns().row().set("_rows_read", "(SELECT count(*) FROM " + read + ")"));
  }

  /** Gives the rows of erased keys the values that those keys have now. */
  public Step maskErased() {
    Erasure erasure = new Erasure(db);
    String assignments =
        Sql.list(
            "_kind = s._kind",
            Sql.list(
                db.dimension().attributes(),
                each -> Sql.workName(each) + " = " + Erasure.masked(each, Alias.S)));
    return db.joiningByHash(
        db.run(
                "Blank it.",
                """
                UPDATE ${batch} s SET ${assignments}${inherits?, _unstated = ${unstated}}${rejects?, _source_row = ${source row}}
                FROM ${ledger} l WHERE ${l is s} AND l._kind = 'erased' AND s._kind IN ('live', 'deleted')
                """)
            .with("assignments", assignments)
            .with("unstated", erasure.without(db.dimension().inheriting(), "s._unstated"))
            .with("rejects", db.options().limits().rejects())
            .with("source row", erasure.maskedSourceRow("s._source_row", "l._columns")));
  }
}
