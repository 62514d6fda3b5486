package org.pgscd.engine.plan.source;

import org.pgscd.engine.definition.Column;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.definition.TimeReading;
import org.pgscd.engine.sql.Sql;

/** Reads the columns of a source row s, with those that spell a time as one. */
record SourceTimes(SourceTable table) {
  /** A column's value. Text that is no time gives NULL. */
  String of(Column column) {
    String raw = raw(column);
    return switch (table.readingOf(column)) {
      case NATIVE -> raw;

      case TEXT -> "CASE WHEN %s THEN %s::timestamptz END".formatted(isIso(column), extended(raw));
      case SECONDS ->
          "CASE WHEN %1$s ~ '^[0-9]{1,11}([.][0-9]+)?$' THEN to_timestamp(%1$s::float8) END"
              .formatted(raw);
      case EPOCH -> {
        String name = column.name();
        String microseconds =
            raw + (name.endsWith("ms") ? " * 1000.0" : name.endsWith("us") ? "" : " / 1000");
        // The range is that of the years 1 to 9999.
        yield "CASE WHEN %1$s BETWEEN -6.2e16 AND 2.53e17 THEN timestamptz 'epoch' + (%1$s)::float8 * interval '1 microsecond' END"
            .formatted(microseconds);
      }
    };
  }

  /** Whether a column has a value that is no time. */
  String isUnreadable(Column column) {
    return switch (table.readingOf(column)) {
      case NATIVE -> "false";
      case TEXT -> "NOT " + isIso(column);
      case EPOCH, SECONDS -> raw(column) + " IS NOT NULL AND " + of(column) + " IS NULL";
    };
  }

  /**
   * PostgreSQL misreads a time with no separators before a negative offset, so this puts them in.
   */
  private static String extended(String text) {
    return "regexp_replace(regexp_replace(replace(%s::text COLLATE \"C\", ',', '.'), '^(....)(..)(..)T(..)(..)(?<=[0-9]{4})', %s), '(:..)([0-9]{2})', %s)"
        .formatted(text, Sql.literal("\\1-\\2-\\3 \\4:\\5"), Sql.literal("\\1:\\2"));
  }

  private static String isIso(Column column) {
    return "(" + raw(column) + "::text COLLATE \"C\" ~ " + Sql.literal(TimeReading.ISO_8601) + ")";
  }

  static String raw(Column column) {
    return "s." + Sql.name(column.name());
  }
}
