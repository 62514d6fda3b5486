package org.pgscd.testbed.model;

import java.util.List;

/**
 * A source row. Its values are, in order: a and b (tracked), o, u, i, f, and x (tracked, once
 * added).
 *
 * @param values null for a deletion
 */
record Row(int key, long time, Long loaded, List<Integer> values) {
  static final List<String> COLUMNS = List.of("a", "b", "o", "u", "i", "f", "x");

  boolean live() {
    return values != null;
  }

  Integer get(String column) {
    return values.get(COLUMNS.indexOf(column));
  }

  boolean tracksAs(Row other) {
    return live() && other.live() && values.subList(0, 2).equals(other.values.subList(0, 2));
  }

  /** NULL is the lowest loaded_at. */
  long rank() {
    return loaded == null ? Long.MIN_VALUE : loaded;
  }
}
