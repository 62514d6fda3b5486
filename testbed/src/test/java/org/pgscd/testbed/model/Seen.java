package org.pgscd.testbed.model;

/** An observation at the time when it takes effect. */
record Seen(long at, Row row, How how) {
  /** How an observation came about. */
  enum How {
    ROW,
    ABSENCE,
    RETURN
  }

  static Seen absence(long at) {
    return new Seen(at, new Row(0, at, null, null, null), How.ABSENCE);
  }

  boolean placedByRun() {
    return how == How.ABSENCE || at != row.time();
  }
}
