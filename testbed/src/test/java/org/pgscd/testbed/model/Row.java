package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A source row. Its values are, in order: a and b (tracked), o, u, i, f, and x (tracked, once
 * added).
 *
 * @param time its effective_at, or the time in deleted
 * @param loaded its loaded_at, or its position in the sequence
 * @param values null for a deletion
 * @param scope its b, where that is the scope
 */
record Row(int key, long time, Long loaded, List<Integer> values, Integer scope) {
  static final List<String> COLUMNS = List.of("a", "b", "o", "u", "i", "f", "x");

  /** The value that means "unchanged". */
  static final Integer UNSTATED = -1;

  /** The x of a row that is older than that column. */
  static final Integer LACKING = -2;

  boolean live() {
    return values != null;
  }

  Integer get(String column) {
    return values.get(COLUMNS.indexOf(column));
  }

  Row with(List<Integer> others) {
    return new Row(key, time, loaded, others, scope);
  }

  Row with(String column, Integer value) {
    List<Integer> others = new ArrayList<>(values);
    others.set(COLUMNS.indexOf(column), value);
    return with(others);
  }

  /** An erasure blanks all but b, which may be the scope, and x, which may come later. */
  Row erased() {
    return live() ? with(Arrays.asList(null, get("b"), null, null, null, null, get("x"))) : this;
  }

  boolean tracksAs(Row other) {
    return live() && other.live() && values.subList(0, 2).equals(other.values.subList(0, 2));
  }

  /** The effective_at of a deletion that has a time of its own. */
  long deletedRowTime() {
    return time - key % 3 * 8L * Setup.HOUR;
  }

  /** NULL is the lowest loaded_at. */
  long rank() {
    return loaded == null ? Long.MIN_VALUE : loaded;
  }
}
