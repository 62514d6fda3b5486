package org.pgscd.engine.plan.source;

import static java.util.Objects.requireNonNullElse;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.pgscd.engine.definition.Attribute;
import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.Periods;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.plan.table.Alias;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.sql.Sql;

/** What is wrong with a source row s that can be seen from the row alone. */
record RowProblems(DimensionSql db, SourceRows rows, SourceValues values) {
  /** The first that applies, as a {@link BadRow}'s text, or NULL. */
  String first() {
    SourceTable table = rows.table();
    Map<BadRow, String> tests = new EnumMap<>(BadRow.class);
    tests.put(BadRow.NULL_KEY, anyNull(db.dimension().key().stream().map(values::source).toList()));
    tests.put(
        BadRow.NOT_A_TIME,
        Sql.any(
            Stream.of(table.effectiveAt(), table.capturedAt(), table.deleted(), table.end())
                .distinct()
                .filter(Objects::nonNull)
                .map(new SourceTimes(table)::isUnreadable)
                .toList()));
    tests.put(BadRow.NULL_TIME, values.time() + " IS NULL");
    tests.put(BadRow.NULL_POSITION, anyNull(table.sequence()));
    tests.put(BadRow.NULL_MARK, anyNull(Stream.ofNullable(table.mark()).toList()));
    tests.put(BadRow.BAD_TIME, outOfRange());
    tests.put(
        BadRow.FUTURE,
        eitherTime(
            " > "
                + db.term("run_at")
                + " + interval "
                + Sql.literal(db.options().limits().maxFuture())));
    StringJoiner cases = new StringJoiner("\n     ", "CASE ", " END");
    tests.forEach(
        (problem, test) -> {
          if (problem.arisesIn(db) && !test.equals("false")) {
            cases.add("WHEN " + test + " THEN " + problem.literal());
          }
        });
    for (Attribute attribute : rows.tight()) {
      Column source = values.source(attribute);
      cases.add(
          "WHEN (%1$s)::%2$s::%3$s %4$s %1$s THEN %5$s"
              .formatted(
                  values.stated(attribute),
                  attribute.column().baseType(),
                  source.baseType(),
                  Alias.operator(source, "<>"),
                  SourceRows.misfit(attribute)));
    }
    return cases.toString();
  }

  private String anyNull(List<Column> columns) {
    return "num_nulls(" + Sql.list(columns.stream().map(values::of).toList()) + ") > 0";
  }

  private String outOfRange() {
    Periods periods = db.dimension().periods();
    String end = db.periods().time(requireNonNullElse(periods.openEnd(), "infinity"));
    String floor = periods.minValidFrom();
    String early =
        floor == null ? " = " + db.periods().time("-infinity") : " < " + db.periods().time(floor);
    return Sql.any(
        values.time() + early,
        timesDeletions() ? values.deletedAt() + early : "",
        eitherTime(" >= " + end));
  }

  private boolean timesDeletions() {
    return db.timing().timedDeletions() && db.timing().dated();
  }

  /** A test of each time at which a row can take effect. */
  private String eitherTime(String test) {
    return Sql.any(
        values.time() + test,
        timesDeletions() ? values.deletedAt() + test : "",
        values.seenWhenLoaded() ? values.seenAt() + test : "",
        Sql.when(db.options().reading().landed(), values.capturedAt() + test));
  }
}
