package org.pgscd.engine.plan.source;

import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;

/** What is wrong with a source row s that can be seen from the row alone. */
record RowProblems(DimensionSql db, SourceRows rows, SourceValues values) {
  /** The first that applies, as a {@link BadRow}'s text, or NULL. */
  String first() {
    StringJoiner cases = new StringJoiner("\n     ", "CASE ", " END");
    for (BadRow problem : BadRow.values()) {
      String test = problem.arisesIn(db) ? test(problem) : "false";
      if (!test.equals("false")) {
        cases.add("WHEN " + test + " THEN " + problem.literal());
      }
    }
    for (Attribute attribute : rows.tight()) {
      Column source = values.source(attribute);
      String value = values.stated(attribute);
      String fitted = "(" + value + ")::" + attribute.type() + "::" + source.baseType();
      cases.add(
          "WHEN "
              + Alias.compare(source, fitted, "<>", value)
              + " THEN "
              + SourceRows.misfit(attribute));
    }
    return cases.toString();
  }

  private String test(BadRow problem) {
    SourceTable table = rows.table();
    Stream<Column> times =
        Stream.of(table.effectiveAt(), table.capturedAt(), table.deleted(), table.end())
            .distinct()
            .filter(Objects::nonNull);
    String maxFuture = Sql.literal(db.options().limits().maxFuture());
    return switch (problem) {
      case NULL_KEY -> anyNull(db.dimension().key().stream().map(values::source).toList());
      case NOT_A_TIME -> Sql.any(times.toList(), new SourceTimes(table)::isUnreadable);
      case NULL_TIME -> values.time() + " IS NULL";
      case NULL_POSITION -> anyNull(table.sequence());
      case NULL_MARK -> anyNull(Stream.ofNullable(table.mark()).toList());
      case BAD_TIME -> outOfRange();
      case FUTURE -> eitherTime(" > " + db.term("run_at") + " + interval " + maxFuture);
      default -> "false";
    };
  }

  private String anyNull(List<Column> columns) {
    return "num_nulls(" + Sql.list(columns, values::of) + ") > 0";
  }

  private String outOfRange() {
    String floor = db.dimension().periods().minValidFrom();
    String early =
        floor == null ? " = " + db.periods().time("-infinity") : " < " + db.periods().time(floor);
    return Sql.any(
        values.time() + early, ofDeletion(early), eitherTime(" >= " + db.periods().openEnd()));
  }

  private String ofDeletion(String test) {
    return db.timing().timedDeletions() && db.reading().dated() ? values.deletedAt() + test : "";
  }

  /** A test of each time at which a row can take effect. */
  private String eitherTime(String test) {
    return Sql.any(
        values.time() + test,
        ofDeletion(test),
        values.seenWhenLoaded() ? values.seenAt() + test : "",
        Sql.when(db.reading().landed(), values.capturedAt() + test));
  }
}
