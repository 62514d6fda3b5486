package org.pgscd.engine.plan.upkeep;

import java.util.List;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Capacity;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.plan.table.WorkTable;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/**
 * Gives each key that only facts know a row, until its first real version takes that over. The
 * argument fact is a table or a subquery, and link the number that ends its columns' names.
 */
public record InferPlan(DimensionSql db) {
  private static final String ROWS =
      "SELECT *, NULL::${time} AS _to, 'C' AS _status, 1 AS _number FROM ${unseen} s WHERE _address IS ";

  public Step steps() {
    return !db.dimension().has(Service.SURROGATE)
        ? Step.NONE
        : Step.of(
            findUnseenKeys(),
            db.count("Count them.", "SELECT count(*) AS @=unseen FROM ${unseen}"),
            Step.when("@@unseen > 0", this::write),
            db.leave("SELECT @@unseen AS inferred"));
  }

  private Step write() {
    RowWrites writes = new RowWrites(db);
    String timeType = db.dimension().periods().type().sql();
    return Step.of(
        new LostWrites(db).refusal(),
        writes.begin(),
        db.run(
            "Forget where an earlier placeholder of theirs began.",
            "DELETE FROM ${ledger} l USING ${unseen} s WHERE ${l is s} AND l._kind = 'floor' AND ${stands}"),
        db.dimension().history() ? moveStarts() : Step.NONE,
        writes.insert(
            "Add a placeholder for each new key.",
            ROWS + "NULL",
            db.dimension().key(),
            timeType,
            "false"),
        db.run(
            "Mark them in the ledger.",
            """
            INSERT INTO ${ledger} (${key}, _at, _kind)
            SELECT ${key}, _from, 'placeholder' FROM ${unseen} WHERE _address IS NULL
            """),
        db.execute(
            "Note that the dimension has rows.",
            "UPDATE scd._progress SET filled = true WHERE dimension = ${label}"),
        writes.end("infer"));
  }

  private Step moveStarts() {
    return Step.of(
        db.run(
            "Start a placeholder earlier if its key now has an earlier fact.",
            "UPDATE ${ledger} l SET _at = s._from FROM ${unseen} s WHERE ${l is s} AND l._kind = 'placeholder' AND ${stands}"),
        new RowWrites(db).update("Move its row too.", ROWS + "NOT NULL", List.of(), true));
  }

  /** A key that would be cut or rounded to fit its column, or is too large for it, is no member. */
  private static String fits(Attribute part) {
    String value = Sql.workName(part);
    String exact = Alias.compare(part.column(), value + "::" + part.type(), "=", value);
    Capacity digits = Capacity.of(part.type());
    String range =
        switch (part.type()) {
          case "smallint" -> Short.MIN_VALUE + " AND " + Short.MAX_VALUE;
          case "integer" -> Integer.MIN_VALUE + " AND " + Integer.MAX_VALUE;
          case "bigint" -> Long.MIN_VALUE + " AND " + Long.MAX_VALUE;
          default ->
              !part.type().matches("numeric[(].*[)]")
                  ? ""
                  : "-%1$se%2$s AND %1$se%2$s"
                      .formatted("9".repeat(digits.size() / 2 + digits.scale()), -digits.scale());
        };
    return range.isEmpty() ? exact : Sql.onlyIf(value + " BETWEEN " + range, exact);
  }

  private Step findUnseenKeys() {
    List<Attribute> key = db.dimension().key();
    return db.fill(
            "Find the keys that have no version, and their earliest facts.",
            WorkTable.UNSEEN,
            """
            SELECT ${typed key}, s._from, s._stated_at, d.tableoid AS _table, d.ctid AS _address
            FROM (SELECT ${key}, ${start} AS _from, min(_at) AS _stated_at
                  FROM (SELECT ${fact key}, f._first_@@link::${time} AS _at FROM @@fact f) f
                  WHERE ${fit}${history? AND isfinite(_at) AND _at < ${open end}}
                  GROUP BY ${key}) s
            LEFT JOIN ${ledger} l ON ${l is s} AND l._kind = 'placeholder' AND ${stands}
            LEFT JOIN ${dimension} d ON ${l is d} AND ${d.current}
            WHERE s._from < l._at
               OR NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} AND NOT (${d.retired}${history?${unique starts? AND ${d.from} <> s._from}}) ${one key at a time})
            """)
        .with(
            "typed key",
            new Columns(key).row().setEach(key, part -> Alias.S.value(part) + "::" + part.type()))
        .with("start", db.periods().firstStart("min(_at)"))
        .with("unique starts", db.dimension().startsAreUnique())
        .with("fact key", new FactKey(db).selected())
        .with("fit", Sql.all(key, InferPlan::fits))
        .with("open end", db.periods().openEnd());
  }
}
