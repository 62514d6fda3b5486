package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The positions that a key has had in a change log with times. One cannot come with another time.
 */
record Positions(Setup setup, List<Load> brought) {

  /**
   * The rows that are not bad. A change may be sent again before the next one, and keeps its
   * earlier time.
   */
  List<Row> accept(List<Row> rows) {
    if (!setup.sequenced() || !setup.dated()) {
      return rows;
    }
    NavigableMap<Long, Row> stored = new TreeMap<>();
    brought.forEach(load -> load.rows().forEach(row -> stored.put(row.loaded(), row)));
    List<Row> accepted = new ArrayList<>();
    for (Row row : rows) {
      Row before = stored.get(row.loaded());
      if (before == null || before.time() == row.time()) {
        accepted.add(row);
      } else if ((row.time() < before.time()
              || Stream.concat(stored.values().stream(), rows.stream())
                  .noneMatch(next -> next.loaded() > row.loaded() && next.time() < row.time()))
          && compared(before).equals(compared(row))) {
        long time = Math.min(row.time(), before.time());
        accepted.add(new Row(row.key(), time, row.loaded(), row.values(), row.scope()));
      }
    }

    return accepted;
  }

  private List<Integer> compared(Row row) {
    if (!row.live()) {
      return List.of();
    }
    Row known = Row.LACKING.equals(row.get("x")) ? row.with("x", null) : row;
    boolean ignored = setup.history() && !Row.UNSTATED.equals(row.get("i"));
    return (ignored ? known.with("i", null) : known).values();
  }
}
