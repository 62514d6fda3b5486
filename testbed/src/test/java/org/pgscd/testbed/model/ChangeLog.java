package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A source with a sequence. */
final class ChangeLog implements Observed {
  private final Setup setup;
  private final NavigableMap<Long, Seen> byPosition = new TreeMap<>();
  private final List<Seen> adopted = new ArrayList<>();

  ChangeLog(Setup setup) {
    this.setup = setup;
  }

  @Override
  public void observe(Load load) {
    long greatest = byPosition.isEmpty() ? Long.MIN_VALUE : byPosition.lastKey();
    for (Row row : load.rows()) {
      if (setup.dated()) {
        byPosition.put(row.loaded(), new Seen(row.time(), row, Seen.How.ROW));
      } else if (row.loaded() > greatest) {
        byPosition.put(row.loaded(), new Seen(load.time(), row, Seen.How.ROW));
      }
    }
  }

  @Override
  public List<Seen> inOrder() {
    List<Seen> all = new ArrayList<>(adopted);
    for (Seen seen : byPosition.values()) {
      long soFar = all.isEmpty() ? seen.at() : all.get(all.size() - 1).at();
      all.add(new Seen(Math.max(soFar, seen.at()), seen.row(), seen.how()));
    }
    return all;
  }

  @Override
  public void erase() {
    byPosition.replaceAll((position, seen) -> seen.erased());
    adopted.replaceAll(Seen::erased);
  }

  @Override
  public void adopt(Seen seen) {
    adopted.add(seen);
  }
}
