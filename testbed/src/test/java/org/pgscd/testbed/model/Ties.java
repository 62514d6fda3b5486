package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sorts one run's rows of a key into winners and ties. */
final class Ties {
  private final Setup setup;
  private final List<Row> winners = new ArrayList<>();
  private int rejected;

  Ties(Setup setup, List<Row> rows, List<Observation> stored) {
    this.setup = setup;
    Map<List<Long>, List<Row>> groups = new LinkedHashMap<>();
    rows.forEach(
        row -> groups.computeIfAbsent(place(setup, row), place -> new ArrayList<>()).add(row));
    for (List<Row> group : groups.values()) {
      long greatest = group.stream().mapToLong(Ties::rank).max().orElseThrow();
      List<Row> best = group.stream().filter(row -> rank(row) == greatest).toList();
      List<Row> live = best.stream().filter(Row::live).toList();
      List<Row> deletions = best.stream().filter(row -> !row.live()).toList();
      if (!setup.keepsEachLoad() && !live.isEmpty() && !deletions.isEmpty()) {
        rejected += best.size();
        continue;
      }
      if (differ(best) && isSuperseded(best.get(0), rows)) {
        continue;
      }
      List<Row> good = new ArrayList<>(differ(live) ? List.of() : live);
      good.addAll(differ(deletions) ? List.of() : deletions);
      List<Row> tied =
          good.stream()
              .filter(
                  row ->
                      good.stream()
                          .anyMatch(
                              other ->
                                  pairTies(row, other, stored) || pairTies(other, row, stored)))
              .toList();
      good.removeAll(tied);
      rejected += best.size() - good.size();
      good.stream().filter(Row::live).limit(1).forEach(winners::add);
      good.stream().filter(row -> !row.live()).limit(1).forEach(winners::add);
    }
  }

  /** Whether a later load leaves nothing of a row that could shape a version. */
  private boolean isSuperseded(Row row, List<Row> rows) {
    List<Row> rivals = rows.stream().filter(each -> time(setup, each) == time(setup, row)).toList();
    long greatest = rivals.stream().mapToLong(Ties::rank).max().orElseThrow();
    return setup.keepsEachLoad()
        && setup.deletes() == Setup.Deletes.NONE
        && !setup.inherits()
        && setup.sameTime() != Setup.SameTime.NEW_VERSION
        && rank(row) < greatest
        && !differ(rivals.stream().filter(each -> rank(each) == greatest).toList());
  }

  List<Row> winners() {
    return winners;
  }

  int rejected() {
    return rejected;
  }

  /** The row's time, which may be its deletion time. A source without effective_at has none. */
  static long time(Setup setup, Row row) {
    if (!setup.dated()) {
      return 0;
    }
    if (row.ended() == null) {
      return row.time();
    }
    if (row.time() == null || setup.sequenced()) {
      return row.ended();
    }
    return row.time();
  }

  /** Rows with one place compete. */
  static List<Long> place(Setup setup, Row row) {
    return List.of(
        setup.sequenced() ? 0 : time(setup, row),
        setup.sequenced() || setup.keepsEachLoad() ? rank(row) : 0);
  }

  static long rank(Row row) {
    return row.loaded() == null ? Long.MIN_VALUE : row.loaded();
  }

  private boolean differ(List<Row> rows) {
    List<Column> compared = setup.columnsOutside(Role.IGNORE);
    return rows.stream()
            .map(
                row ->
                    List.of(
                        time(setup, row),
                        row.live() ? row.values().only(compared) : Values.NONE,
                        Optional.ofNullable(setup.sequenced() ? null : row.ended())))
            .distinct()
            .count()
        > 1;
  }

  private boolean pairTies(Row live, Row deletion, List<Observation> stored) {
    long time = time(setup, live);
    List<Column> tracked = setup.columns(Role.TRACK);
    return live.live()
        && !deletion.live()
        && tracked.stream()
            .anyMatch(column -> live.values().stated(column) != deletion.values().stated(column))
        && (deletion.ended() == null || deletion.ended() <= time)
        && stored.stream().noneMatch(each -> each.live() && each.time() == time);
  }
}
