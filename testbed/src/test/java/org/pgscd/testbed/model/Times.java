package org.pgscd.testbed.model;

/** Times are microseconds from 2020-01-01. */
final class Times {
  static final long HOUR = 3_600_000_000L;
  static final long DAY = 24 * HOUR;
  static final long MIN_VALID_FROM = -31 * DAY;
  static final String EPOCH = "timestamp '2020-01-01'";

  private Times() {}

  static String sql(Long time) {
    return time == null
        ? "NULL::timestamp"
        : "(" + EPOCH + " + interval '" + time + " microseconds')";
  }

  static String zoned(Long time) {
    return sql(time) + " AT TIME ZONE 'UTC'";
  }

  /** In hours, and the microseconds that are left. */
  static String text(Long time) {
    if (time == null) {
      return "null";
    }
    long hours = Math.round((double) time / HOUR);
    return hours + (time == hours * HOUR ? "" : "%+dus".formatted(time - hours * HOUR));
  }
}
