package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A source whose rows have times of their own, which may be a full extract too. */
final class Events implements Observed {
  private final Setup setup;
  private final NavigableMap<Long, Life> lives = new TreeMap<>();

  /** The absences and returns that extracts have shown, or an adopted table's gaps. */
  private final NavigableMap<Long, Seen> presence = new TreeMap<>();

  Events(Setup setup) {
    this.setup = setup;
  }

  @Override
  public void observe(Load load) {
    List<Seen> before = inOrder();
    List<Row> rows = new ArrayList<>(new LinkedHashSet<>(load.rows()));
    if (setup.closes() && load.observes() && !before.isEmpty()) {
      judgePresence(rows, before, load);
    }
    long lastAt = before.isEmpty() ? Long.MIN_VALUE : before.get(before.size() - 1).at();
    rows.stream()
        .collect(Collectors.groupingBy(Row::time))
        .forEach(
            (time, together) ->
                lives
                    .computeIfAbsent(time, unused -> new Life(setup))
                    .observe(together, load.time(), at -> at < lastAt));
    presence.keySet().forEach(at -> lives.values().forEach(life -> life.dropTurnAt(at)));
  }

  /** A row that was sent before is news again if it turns or reopens its key. */
  @Override
  public Load observeNews(Load load, Predicate<Row> sentBefore) {
    boolean turns = setup.softDeletes(Setup.Loaded.NONE);
    if (!setup.closes() && !turns) {
      return Observed.super.observeNews(load, sentBefore);
    }
    List<Seen> before = held();
    observe(load);
    List<Seen> placed = new ArrayList<>(held());
    placed.removeAll(before);
    List<Row> news =
        load.rows().stream()
            .filter(
                row ->
                    placed.stream()
                            .anyMatch(
                                seen ->
                                    seen.row().equals(row)
                                        || seen.how() == Seen.How.ABSENCE
                                        || (turns
                                            && !row.live()
                                            && seen.row().live()
                                            && seen.row().time() == row.time()))
                        || (!turns && !sentBefore.test(row)))
            .toList();
    return load.with(news, !news.isEmpty() || !placed.isEmpty());
  }

  @Override
  public void erase() {
    lives.values().forEach(Life::erase);
    presence.replaceAll((at, seen) -> seen.erased());
  }

  private List<Seen> held() {
    return Stream.concat(
            lives.values().stream()
                .flatMap(life -> Stream.concat(life.inOrder().stream(), life.overruled().stream())),
            presence.values().stream())
        .toList();
  }

  /** Rule 8. A full extract has at most one row for the key. */
  private void judgePresence(List<Row> rows, List<Seen> before, Load load) {
    Seen last = before.get(before.size() - 1);
    long next = setup.after(last, load.time());
    if (rows.isEmpty()) {
      if (last.row().live() && load.scopes().contains(last.row().scope())) {
        presence.put(next, Seen.absence(next));
      }
      return;
    }
    Row row = rows.get(0);
    long rank =
        setup.softDeletes(Setup.Loaded.TIME) && !row.live() && row.loaded() == null
            ? load.time()
            : row.rank();
    boolean older = row.time() == last.row().time() && rank < last.row().rank();
    boolean takesBackDeletion =
        setup.deletes() == Setup.Deletes.TIME
            && setup.loaded() == Setup.Loaded.NONE
            && !last.row().live();
    boolean moves = last.movesTo(row);
    if (row.time() > last.at()
        || (last.how() == Seen.How.ROW && !moves && !takesBackDeletion)
        || (last.row().live() && older)) {
      return;
    }
    if (row.live()) {
      long at = last.how() == Seen.How.RETURN && !moves ? last.at() : next;
      // With nothing to order the two, it does not replace what was true before it left.
      Predicate<Seen> wasTrue =
          setup.loaded() == Setup.Loaded.NONE
              ? seen -> seen.at() >= row.time()
              : seen -> seen.row().time() == row.time() && seen.movesTo(row);
      if (before.stream()
          .anyMatch(wasTrue.and(seen -> seen.how() == Seen.How.ROW && seen.row().live()))) {
        rows.clear();
      }
      presence.put(at, new Seen(at, row, Seen.How.RETURN));
    } else if (last.how() == Seen.How.RETURN) {
      presence.put(next, Seen.absence(next));
    }
  }

  @Override
  public List<Seen> inOrder() {
    List<Seen> sent = lives.values().stream().flatMap(life -> life.inOrder().stream()).toList();
    List<Seen> all =
        new ArrayList<>(setup.undeletes() ? new Undeletes(setup, sent).placed() : sent);
    all.addAll(setup.closes() ? all.size() : 0, presence.values());
    List<Seen> counting = new ArrayList<>(all);
    counting.removeIf(
        seen ->
            seen.how() == Seen.How.ROW
                && seen.placedByRun()
                && !setup.undeletes()
                && all.stream()
                    .anyMatch(
                        other ->
                            other.how() != Seen.How.ABSENCE
                                && other.row().time() > seen.row().time()
                                && other.at() <= seen.at()));
    counting.sort(Comparator.comparingLong(Seen::at));
    // Where each time has one observation, the others at that time are replaced and pass nothing
    // on.
    boolean keepsRivals =
        setup.deletes() == Setup.Deletes.TIME
            || (setup.loaded() != Setup.Loaded.NONE
                && (setup.inherits() || setup.softDeletes(Setup.Loaded.TIME)));
    for (int i = counting.size() - 2; i >= 0 && !keepsRivals; i--) {
      Seen seen = counting.get(i);
      Seen next = counting.get(i + 1);
      boolean showsValues =
          !setup.history() && seen.how() == Seen.How.ROW && seen.row().live() && !next.row().live();
      if (seen.at() == next.at() && !showsValues) {
        counting.remove(i);
      }
    }
    return counting;
  }

  @Override
  public void adopt(Seen seen) {
    if (seen.row().live()) {
      lives
          .computeIfAbsent(seen.at(), unused -> new Life(setup))
          .observe(List.of(seen.row()), seen.at(), at -> false);
    } else {
      presence.put(seen.at(), seen);
    }
  }
}
