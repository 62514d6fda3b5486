package org.pgscd.engine.definition;

import java.util.Optional;

/** The type of a dimension's periods. */
public enum TimeType implements Keyword {
  DATE("date"),
  TIMESTAMP("timestamp"),
  TIMESTAMPTZ("timestamptz");

  private final String word;

  TimeType(String word) {
    this.word = word;
  }

  @Override
  public String word() {
    return word;
  }

  public static Optional<TimeType> of(String type) {
    if (type.equals("date")) {
      return Optional.of(DATE);
    }
    if (type.startsWith("timestamp") && type.endsWith(" time zone")) {
      return Optional.of(type.contains("without") ? TIMESTAMP : TIMESTAMPTZ);
    }
    return Optional.empty();
  }

  public static TimeType require(Table table, Column column) {
    return of(column.baseType())
        .orElseThrow(
            () ->
                new Refusal(
                    SqlState.BAD_TYPE,
                    "column \"%s\" of %s is of type %s, which is not a time"
                        .formatted(column.name(), table.name(), column.declaredType()),
                    "It must be a date, a timestamp, a timestamptz or, in a source, ISO 8601 text. A staging view can cast it."));
  }

  public String sql() {
    return word;
  }

  /** The type that observations are ordered in. A day's observations keep their full time. */
  public String orderedAs() {
    return this == DATE ? TIMESTAMP.sql() : sql();
  }
}
