package org.pgscd.testbed.model;

import java.util.Objects;

/** An observation at the time when it takes effect. */
record Seen(long at, Row row, How how, Row asSent) {
  Seen(long at, Row row, How how) {
    this(at, row, how, row);
  }

  /** How an observation came about. */
  enum How {
    ROW,
    ABSENCE,
    RETURN
  }

  static Seen absence(long at) {
    return new Seen(at, new Row(0, at, null, null, null), How.ABSENCE);
  }

  /** Whether a row is this one in another scope, with a time that has not moved. */
  boolean movesTo(Row other) {
    return row.live()
        && other.live()
        && other.time() >= row.time()
        && !Objects.equals(other.scope(), row.scope());
  }

  Seen erased() {
    return new Seen(at, row.erased(), how, asSent.erased());
  }

  boolean placedByRun() {
    return how == How.ABSENCE || at != row.time();
  }
}
