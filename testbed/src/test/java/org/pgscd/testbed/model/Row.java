package org.pgscd.testbed.model;

/**
 * A source row.
 *
 * @param time its effective_at
 * @param loaded its loaded_at, or its position in the sequence
 * @param ended the time in deleted
 */
record Row(int key, Long time, Long loaded, boolean live, Long ended, Values values) {
  Row with(Values others) {
    return new Row(key, time, loaded, live, ended, others);
  }

  Row loadedAt(long other) {
    return new Row(key, time, other, live, ended, values);
  }

  @Override
  public String toString() {
    return (live ? "(" : "deleted(")
        + values
        + ")"
        + (time == null ? "" : "@" + Times.text(time))
        + (loaded == null ? "" : " loaded " + Times.text(loaded))
        + (ended == null ? "" : " ended " + Times.text(ended));
  }
}
