package org.pgscd.engine.plan.upkeep;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Service;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.table.LostWrites;
import org.pgscd.engine.plan.table.RowWrites;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Steps;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/**
 * Gives each key that only facts know a row, until its first real version takes that over. Its
 * arguments are fact, a table or a subquery, and link, the number that ends its columns' names.
 */
public record InferPlan(DimensionSql db) {
  private static final Pattern NUMERIC = Pattern.compile("numeric\\((\\d+),(-?\\d+)\\)");

  public List<Step> steps() {
    Dimension dimension = db.dimension();
    if (!dimension.has(Service.SURROGATE)) {
      return List.of();
    }
    RowWrites writes = new RowWrites(db);
    WorkTable unseen = db.workTable("unseen", new Columns());
    String rows =
        "SELECT *, NULL::${time} AS _to, 'C' AS _status, 1 AS _number FROM ${unseen} s WHERE _address IS ";
    Steps written =
        new Steps()
            .then(new LostWrites(db).refusal())
            .then(writes.begin())
            .then(
                db.run(
                    "Forget where an earlier placeholder of theirs began.",
                    db.sql(
                            "DELETE FROM ${ledger} l USING ${unseen} s WHERE ${l is s} AND l._kind = 'floor' AND ${stands}")
                        .with("unseen", unseen)));
    if (dimension.history()) {
      written
          .then(
              db.run(
                  "Start a placeholder earlier if its key now has an earlier fact.",
                  db.sql(
                          "UPDATE ${ledger} l SET _at = s._from FROM ${unseen} s WHERE ${l is s} AND l._kind = 'placeholder' AND ${stands}")
                      .with("unseen", unseen)))
          .then(
              writes.update(
                  "Move its row too.",
                  db.sql(rows + "NOT NULL").with("unseen", unseen),
                  List.of(),
                  true));
    }
    written
        .then(
            writes.insert(
                "Add a placeholder for each new key.",
                db.sql(rows + "NULL").with("unseen", unseen),
                dimension.key(),
                dimension.periods().type().sql(),
                "false"))
        .then(
            db.run(
                "Mark them in the ledger.",
                db.sql(
                        """
                    INSERT INTO ${ledger} (${key}, _at, _kind)
                    SELECT ${key}, _from, 'placeholder' FROM ${unseen} WHERE _address IS NULL
                    """)
                    .with("unseen", unseen)))
        .then(
            new Step.Run(
                "Note that the dimension has rows.",
                db.text("UPDATE scd._progress SET filled = true WHERE dimension = ${label}")))
        .then(writes.end("infer"));
    return new Steps()
        .then(
            db.fill(
                "Find the keys that have no version, and their earliest facts.",
                unseen,
                unseenKeys()))
        .then(
            db.count(
                "Count them.",
                db.sql("SELECT count(*) AS unseen FROM ${unseen}").with("unseen", unseen),
                "unseen"))
        .then(Step.when("@@unseen > 0", written))
        .then(db.location().leave(db.text("SELECT @@unseen AS inferred")));
  }

  /** A key that would be cut or rounded to fit its column, or is too large for it, is no member. */
  private static String fits(Attribute part) {
    String value = Alias.BARE.value(part);
    String type = part.column().baseType();
    String exact =
        "%1$s::%2$s %3$s %1$s".formatted(value, type, Alias.operator(part.column(), "="));
    Matcher digits = NUMERIC.matcher(type);
    String range =
        switch (type) {
          case "smallint" -> Short.MIN_VALUE + " AND " + Short.MAX_VALUE;
          case "integer" -> Integer.MIN_VALUE + " AND " + Integer.MAX_VALUE;
          case "bigint" -> Long.MIN_VALUE + " AND " + Long.MAX_VALUE;
          default ->
              digits.matches()
                  ? "-%1$s AND %1$s"
                      .formatted(
                          "9".repeat(Integer.parseInt(digits.group(1)))
                              + "e"
                              + -Integer.parseInt(digits.group(2)))
                  : "";
        };
    return range.isEmpty()
        ? exact
        : "CASE WHEN %s BETWEEN %s THEN %s END".formatted(value, range, exact);
  }

  private Template unseenKeys() {
    Dimension dimension = db.dimension();
    List<String> fit = new ArrayList<>(dimension.key().stream().map(InferPlan::fits).toList());
    if (dimension.history()) {
      fit.add(
          "isfinite(_at) AND _at < "
              + db.periods().time(requireNonNullElse(dimension.periods().openEnd(), "infinity")));
    }
    return db.sql(
            """
            SELECT ${typed key}, s._from, s._stated_at, d.tableoid AS _table, d.ctid AS _address
            FROM (SELECT ${key}, ${start} AS _from, min(_at) AS _stated_at
                  FROM (SELECT ${fact key}, f._first_@@link::${time} AS _at FROM @@fact f) f
                  WHERE ${fit}
                  GROUP BY ${key}) s
            LEFT JOIN ${ledger} l ON ${l is s} AND l._kind = 'placeholder' AND ${stands}
            LEFT JOIN ${dimension} d ON ${l is d} AND ${d.current}
            WHERE s._from < l._at
               OR NOT EXISTS (SELECT FROM ${dimension} d WHERE ${d is s} AND NOT (${d.retired}${elsewhere}) ${one key at a time})
            """)
        .with(
            "typed key",
            Sql.list(
                dimension.key().stream()
                    .map(
                        part ->
                            Alias.S.value(part)
                                + "::"
                                + part.column().baseType()
                                + " AS "
                                + Alias.BARE.value(part))
                    .toList()))
        .with("start", db.periods().firstStart("min(_at)"))
        .when(
            "elsewhere",
            dimension.history() && dimension.startsAreUnique(),
            " AND ${d.from} <> s._from")
        .with("fact key", new FactKey(db).selected())
        .with("fit", Sql.all(fit));
  }
}
