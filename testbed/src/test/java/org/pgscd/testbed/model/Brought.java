package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What each run brought for one key. A repeat belongs to the run that brought the row before, so an
 * undo is the same history without one run's share.
 */
final class Brought {
  private final Setup setup;
  private final List<Load> loads = new ArrayList<>();

  private long adoptedAfter = -1;
  private long erasedAfter = -1;

  Brought(Setup setup) {
    this.setup = setup;
  }

  List<Load> loads() {
    return loads;
  }

  /** Of one run's rows that compete, only the winner is observed. */
  List<Row> winners(Load load) {
    List<Row> rows = new ArrayList<>();
    for (Row row : new LinkedHashSet<>(load.rows())) {
      boolean loadedNow =
          setup.softDeletes(Setup.Loaded.TIME) && !row.live() && row.loaded() == null;
      Long loaded = loadedNow ? Long.valueOf(load.time()) : row.loaded();
      // A deletion that has a time ends its key in any scope.
      Integer scope = setup.dated() && !row.live() ? null : row.scope();
      rows.add(new Row(row.key(), row.time(), loaded, row.values(), scope));
    }
    return rows.stream()
        .filter(row -> rows.stream().noneMatch(other -> beats(other, row, rows)))
        .toList();
  }

  private boolean beats(Row winner, Row row, List<Row> rows) {
    boolean sameKind = winner.live() == row.live();
    if (setup.sequenced()) {
      return !setup.dated()
          && !setup.inherits()
          && winner.rank() > row.rank()
          && (setup.history() || sameKind);
    }
    if (setup.keepsEndsOnly() && winner.time() > row.time()) {
      return !setup.hasFirstValues() || rows.stream().anyMatch(first -> first.time() < row.time());
    }
    return winner.time() == row.time()
        && winner.rank() > row.rank()
        && !setup.keepsEachLoad()
        && (sameKind || (!setup.pairsDeletions() && (setup.history() || winner.live())));
  }

  /** Whether a row is the last that was sent with its time and loaded_at, or with its position. */
  boolean isRepeat(Row row, Predicate<Load> rejected) {
    Stream<Row> sent =
        remembered().stream().filter(rejected.negate()).flatMap(load -> load.rows().stream());
    if (setup.sequenced() && !setup.dated()) {
      return sent.anyMatch(other -> other.rank() == row.rank());
    }
    return sent.filter(
            other ->
                other.rank() == row.rank() && (setup.sequenced() || other.time() == row.time()))
        .filter(
            other ->
                other.live() == row.live()
                    || setup.sequenced()
                    || (!setup.pairsDeletions()
                        && (setup.history() || (!row.live() && !setup.inherits()))))
        .reduce((earlier, later) -> later)
        .filter(row::equals)
        .isPresent();
  }

  /**
   * Whether a run brought a live row that is still kept. Without effective_at, a row that shapes no
   * version has been replaced by a retry.
   */
  boolean hasValuesOf(long run) {
    return setup.dated()
        && remembered().stream()
            .filter(load -> load.run() == run)
            .flatMap(load -> load.rows().stream())
            .anyMatch(row -> row.live() && isRepeat(row, load -> false));
  }

  /** The loads that a later row can repeat, with the values that are left of them. */
  List<Load> remembered() {
    return loads.stream()
        .filter(load -> load.run() > adoptedAfter)
        .map(load -> load.run() <= erasedAfter ? load.erased() : load)
        .toList();
  }

  void adopt(long lastRun) {
    adoptedAfter = lastRun;
  }

  void erase(long lastRun) {
    erasedAfter = lastRun;
  }

  void add(Load load) {
    loads.add(load);
  }

  /** If the run found the key missing, so does the next extract that said nothing new of it. */
  void withdraw(long run, Predicate<Load> hasItsScope) {
    int index = loads.stream().map(Load::run).toList().indexOf(run);
    Load undone = loads.remove(index);
    if (!setup.dated() || !setup.closes() || !undone.observes() || !undone.rows().isEmpty()) {
      return;
    }
    for (int i = index; i < loads.size(); i++) {
      if (hasItsScope.test(loads.get(i))) {
        loads.set(i, loads.get(i).with(loads.get(i).rows(), true));
        return;
      }
    }
  }
}
