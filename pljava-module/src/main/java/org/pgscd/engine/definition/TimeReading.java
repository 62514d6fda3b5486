package org.pgscd.engine.definition;

import java.util.Optional;

/** How a source's column spells a time. */
public enum TimeReading {
  /** As a date or a timestamp. */
  NATIVE,

  /** As ISO 8601 text. */
  TEXT,
  /** As Debezium does: a number since 1970, in the unit that ends the column's name. */
  EPOCH,
  /** As dlt does in its load_id: seconds since 1970, as text. */
  SECONDS;

  private static final String MONTH_AND_DAY =
      "((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)";
  private static final String LEAP_YEAR =
      "([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)";
  private static final String DATE = "([0-9]{4}-" + MONTH_AND_DAY + "|" + LEAP_YEAR + "-02-29)";
  private static final String TIME = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.,][0-9]{1,9})?)?";
  private static final String OFFSET = "( ?([Zz]|UTC|[+-](0[0-9]|1[0-5])(:?[0-5][0-9])?))?";

  /** Matches only times that exist, so that the cast after it cannot fail the whole merge. */
  public static final String ISO_8601 =
      "^(?!0000)(%s([Tt ]%s%s)?|%s(T%s%s)?|infinity)$"
          .formatted(
              DATE,
              TIME,
              OFFSET,
              DATE.replaceAll("(?<=[})])-(02)?-?", "$1"),
              TIME.replace(":", ""),
              OFFSET);

  /** How a column is read as a time, if it can be. */
  static Optional<TimeReading> of(Column column, Options options) {
    boolean loadersOwn = options.feed() != null && options.excludes(column.name());
    if (TimeType.of(column.baseType()).isPresent()) {
      return Optional.of(NATIVE);
    } else if (Capacity.related(column.baseType(), "text")) {
      return Optional.of(loadersOwn && column.name().endsWith("load_id") ? SECONDS : TEXT);
    }
    return loadersOwn
            && column.name().matches(".*ts_[mun]s")
            && Capacity.related(column.baseType(), "numeric")
        ? Optional.of(EPOCH)
        : Optional.empty();
  }
}
