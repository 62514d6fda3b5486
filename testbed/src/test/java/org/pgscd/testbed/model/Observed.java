package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The rules that say when each of a key's rows takes effect, and which wins. It keeps everything.
 */
final class Observed {
  /** How an observation came about. */
  enum Source {
    ROW,
    ABSENCE,
    RETURN
  }

  record Seen(long at, Row row, Source source) {
    boolean placedByRun() {
      return source == Source.ABSENCE || at != row.time();
    }
  }

  private final Setup setup;
  private final NavigableMap<Long, Seen> placed = new TreeMap<>();
  private final List<Row> loads = new ArrayList<>();

  Observed(Setup setup) {
    this.setup = setup;
  }

  /** Each time's winner. */
  NavigableMap<Long, Seen> winners() {
    NavigableMap<Long, Seen> winners = new TreeMap<>(placed);
    loads.sort(
        Comparator.comparingLong(Row::time)
            .thenComparingLong(Row::rank)
            .thenComparing(row -> !row.live()));
    Row previous = null;
    long at = 0;
    int turns = 0;
    for (Row row : loads) {
      if (previous == null || previous.time() != row.time()) {
        at = row.time();
        turns = 0;
      } else if (previous.live() != row.live()) {
        turns++;
        at = Math.max(row.rank(), row.time() + turns);
      }
      offer(winners, new Seen(at, row, Source.ROW));
      previous = row;
    }
    return winners;
  }

  private void offer(Map<Long, Seen> winners, Seen seen) {
    Seen old = winners.get(seen.at);
    boolean stands =
        old != null
            && ((old.source != Source.ROW && setup.closes() && setup.dated())
                || old.row.time() > seen.row.time()
                || (old.row.time() == seen.row.time() && old.row.rank() > seen.row.rank()));
    if (!stands) {
      winners.put(seen.at, seen);
    }
  }

  /** Takes the key's rows of one run. */
  void observe(List<Row> rows, long runTime, boolean open) {
    if (!setup.dated()) {
      if (!rows.isEmpty() || setup.closes()) {
        placed.put(
            runTime,
            new Seen(
                runTime,
                new Row(0, runTime, null, rows.isEmpty() ? null : rows.get(0).values()),
                Source.ROW));
      }
      return;
    }
    NavigableMap<Long, Seen> before = winners();
    List<Row> arrivals = new ArrayList<>(new LinkedHashSet<>(rows));
    // A soft delete that comes with its row has the last word.
    arrivals.sort(Comparator.comparing(row -> !row.live()));
    arrivals.replaceAll(
        row ->
            setup.softDeletes(Setup.Loaded.TIME) && !row.live() && row.loaded() == null
                ? new Row(0, row.time(), runTime, null)
                : row);
    Seen presence =
        setup.closes() && !before.isEmpty() ? presence(arrivals, before, runTime, open) : null;
    for (Row row : arrivals) {
      if (setup.softDeletes(Setup.Loaded.TIME)) {
        loads.removeIf(
            old ->
                old.time() == row.time() && old.rank() == row.rank() && old.live() == row.live());
        loads.add(row);
      } else if (setup.softDeletes(Setup.Loaded.NONE)) {
        boolean paired =
            arrivals.stream()
                .anyMatch(other -> other.time() == row.time() && other.live() != row.live());
        chain(row, paired, before, runTime);
      } else {
        offer(placed, new Seen(row.time(), row, Source.ROW));
      }
    }
    if (presence != null) {
      placed.put(presence.at, presence);
    }
  }

  /** Rule 8. A full extract has at most one row for the key. */
  private Seen presence(
      List<Row> rows, NavigableMap<Long, Seen> before, long runTime, boolean open) {
    Seen last = before.lastEntry().getValue();
    long next = after(last, runTime);
    Seen absence = new Seen(next, new Row(0, next, null, null), Source.ABSENCE);
    if (rows.isEmpty()) {
      return open ? absence : null;
    }
    Row row = rows.get(0);
    boolean older = row.time() == last.row.time() && row.rank() < last.row.rank();
    if (row.time() > last.at
        || last.source == Source.ROW
        || (last.source == Source.RETURN && older)) {
      return null;
    }
    if (!row.live()) {
      return last.source == Source.RETURN ? absence : null;
    }
    if (setup.loaded() == Setup.Loaded.NONE
        && before.values().stream()
            .anyMatch(
                seen -> seen.source == Source.ROW && seen.row.live() && seen.at >= row.time())) {
      rows.clear();
    }
    return new Seen(last.source == Source.RETURN ? last.at : next, row, Source.RETURN);
  }

  /** A soft delete, or its undoing, with no loaded_at. */
  private void chain(Row row, boolean paired, NavigableMap<Long, Seen> before, long runTime) {
    List<Seen> chain =
        before.values().stream()
            .filter(seen -> seen.source == Source.ROW && seen.row.time() == row.time())
            .toList();
    Seen own = new Seen(row.time(), row, Source.ROW);
    Long at;
    if (chain.isEmpty()) {
      at = paired && !row.live() ? after(own, runTime) : row.time();
    } else {
      Seen end = chain.get(chain.size() - 1);
      if (end.row.live() == row.live()) {
        at = end.at;
      } else if (!row.live() || (!paired && end.at == before.lastKey())) {
        at = after(end, runTime);
      } else {
        at =
            chain.stream()
                .filter(seen -> seen.row.live())
                .map(Seen::at)
                .max(Long::compare)
                .orElse(paired ? null : row.time());
      }
    }
    if (at != null) {
      offer(placed, new Seen(at, row, Source.ROW));
    }
  }

  private long after(Seen seen, long runTime) {
    if (seen.at < runTime) {
      return runTime;
    }
    return seen.placedByRun() ? seen.at : setup.cut(seen.at) + setup.step();
  }

  /** Forgets all but what the rows of the dimension show. */
  void replaceWith(List<Version> versions) {
    placed.clear();
    loads.clear();
    for (Version version : versions) {
      Row row = new Row(0, version.start(), null, version.values());
      if (setup.softDeletes(Setup.Loaded.TIME)) {
        loads.add(row);
      } else {
        placed.put(row.time(), new Seen(row.time(), row, Source.ROW));
      }
      if (version.endsInDeletion()) {
        placed.put(
            version.end(),
            new Seen(version.end(), new Row(0, version.end(), null, null), Source.ABSENCE));
      }
    }
  }
}
