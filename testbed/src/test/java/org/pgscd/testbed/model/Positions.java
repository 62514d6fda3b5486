package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The positions that a key has had in a change log with times. One cannot come with another time.
 */
final class Positions {
  private record Brought(long run, Row row) {}

  private final Setup setup;
  private final List<Brought> brought = new ArrayList<>();

  Positions(Setup setup) {
    this.setup = setup;
  }

  /**
   * The rows that are not bad. A change may be sent again before the next one, and keeps its
   * earlier time.
   */
  List<Row> accept(Load load, Set<Long> undone) {
    if (!setup.sequenced() || !setup.dated()) {
      return load.rows();
    }
    NavigableMap<Long, Row> stored = new TreeMap<>();
    brought.stream()
        .filter(its -> !undone.contains(its.run()))
        .forEach(its -> stored.put(its.row().loaded(), its.row()));
    List<Row> accepted = new ArrayList<>();
    for (Row row : load.rows()) {
      Row before = stored.get(row.loaded());
      if (before == null || before.time() == row.time()) {
        accepted.add(row);
      } else if ((row.time() < before.time()
              || Stream.concat(stored.values().stream(), load.rows().stream())
                  .noneMatch(next -> next.loaded() > row.loaded() && next.time() < row.time()))
          && compared(before).equals(compared(row))) {
        long time = Math.min(row.time(), before.time());
        accepted.add(new Row(row.key(), time, row.loaded(), row.values(), row.scope()));
      }
    }
    accepted.stream()
        .filter(row -> !row.equals(stored.get(row.loaded())))
        .forEach(row -> brought.add(new Brought(load.run(), row)));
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
