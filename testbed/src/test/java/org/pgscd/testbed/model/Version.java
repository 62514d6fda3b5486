package org.pgscd.testbed.model;

/** A version of a key. An open one has no end. */
record Version(long start, Long end, Values values) {
  boolean open() {
    return end == null;
  }

  boolean covers(long time) {
    return start <= time && (open() || time < end);
  }

  Version with(Values others) {
    return new Version(start, end, others);
  }

  @Override
  public String toString() {
    return "(%s)[%s,%s)".formatted(values, Times.text(start), open() ? "open" : Times.text(end));
  }
}
