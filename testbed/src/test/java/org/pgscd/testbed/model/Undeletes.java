package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where deletions are times and rows have a loaded_at: a deleted row that is loaded again reopens
 * its key, unless the key has moved on by then.
 *
 * @param sent each load of each row, at its own time
 */
record Undeletes(Setup setup, List<Seen> sent) {
  List<Seen> placed() {
    List<Seen> placed = new ArrayList<>();
    for (Seen seen : sent) {
      boolean takenBack =
          !seen.row().live()
              && rows()
                  .anyMatch(
                      row -> undeletes(row) && at(row) <= seen.at() && seen.at() <= deletedAt(row));
      if (!takenBack) {
        placed.add(undeletes(seen.row()) ? new Seen(at(seen.row()), seen.row(), seen.how()) : seen);
      }
    }
    return placed;
  }

  private Stream<Row> rows() {
    return sent.stream().map(Seen::row);
  }

  private Stream<Row> deletionsBefore(Row row) {
    return rows().filter(other -> !other.live() && other.rank() < row.rank());
  }

  private long deletedAt(Row row) {
    return deletionsBefore(row).mapToLong(Row::time).max().orElse(Long.MIN_VALUE);
  }

  private Stream<Row> loadsOf(Row row) {
    return rows().filter(other -> other.live() && other.time() == row.time());
  }

  private boolean undeletes(Row row) {
    long deletedAt = deletedAt(row);
    if (!row.live() || deletedAt < row.time()) {
      return false;
    }
    boolean wasTheDeletedRow =
        loadsOf(row).anyMatch(load -> deletedAt(load) < deletedAt)
            || deletionsBefore(row).mapToLong(Row::deletedRowTime).max().orElseThrow()
                == row.time();
    long by = setup.loaded() == Setup.Loaded.TIME ? Math.max(deletedAt, row.rank()) : deletedAt;
    return wasTheDeletedRow
        && rows()
            .filter(other -> other.time() <= by)
            .noneMatch(
                other ->
                    other.live()
                        ? other.time() > row.time()
                        : other.rank() >= row.rank() && other.time() >= deletedAt);
  }

  private long at(Row row) {
    long firstLoad =
        loadsOf(row)
            .filter(load -> undeletes(load) && deletedAt(load) == deletedAt(row))
            .mapToLong(Row::rank)
            .min()
            .orElseThrow();
    return setup.loaded() == Setup.Loaded.TIME ? Math.max(row.time(), firstLoad) : row.time();
  }
}
