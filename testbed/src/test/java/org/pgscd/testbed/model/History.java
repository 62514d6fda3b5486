package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules that turn a key's winners into versions. It shares nothing with the engine. */
final class History {
  private final Setup setup;
  private final Observed observed;
  private final Set<Long> adoptedStarts = new HashSet<>();
  private Set<Mark> shown = Set.of();
  private Long olderThanColumn;
  private Long earliestFact;

  History(Setup setup) {
    this.setup = setup;
    observed = new Observed(setup);
  }

  /** Takes the key's rows of one run, and returns how many are rejected as stale. */
  int observe(List<Row> rows, long runTime) {
    List<Version> versions = realVersions();
    Version open = versions.isEmpty() || last(versions).end() != null ? null : last(versions);
    if (open != null && !rows.isEmpty() && isStale(rows.get(0), open)) {
      return rows.size();
    }
    observed.observe(rows, runTime, open != null);
    return 0;
  }

  private boolean isStale(Row row, Version open) {
    if (!(setup.history()
        && setup.dated()
        && setup.closes()
        && setup.loaded() == Setup.Loaded.NONE
        && row.live())) {
      return false;
    }
    Row current = new Row(0, 0, null, open.values());
    boolean fills =
        current.get("x") == null && olderThanColumn != null && open.start() <= olderThanColumn;
    return row.time() <= observed.winners().lastKey()
        && !(row.tracksAs(current) && (fills || Objects.equals(row.get("x"), current.get("x"))));
  }

  void adopt() {
    List<Version> versions = realVersions();
    observed.replaceWith(versions);
    versions.forEach(version -> adoptedStarts.add(version.start()));
    merged();
  }

  void addColumn() {
    List<List<Observed.Seen>> live =
        stretches().stream().filter(stretch -> stretch.get(0).row().live()).toList();
    olderThanColumn = live.isEmpty() ? null : setup.cut(last(live).get(0).at());
  }

  /** Infers a member, if the key has never been observed. */
  void infer(long factTime) {
    earliestFact = setup.hasMin() ? Setup.MIN : setup.cut(factTime);
  }

  List<Version> versions() {
    List<Version> versions = realVersions();
    return versions.isEmpty() && earliestFact != null
        ? List.of(new Version(earliestFact, null, false, Arrays.asList(new Integer[7])))
        : versions;
  }

  boolean isInferred() {
    return earliestFact != null;
  }

  private List<Version> realVersions() {
    List<List<Observed.Seen>> stretches = stretches();
    List<Row> live =
        stretches.stream().flatMap(List::stream).map(Observed.Seen::row).filter(Row::live).toList();
    if (live.isEmpty()) {
      return List.of();
    }
    Row first = live.get(0);
    Row newest = last(live);
    if (!setup.history()) {
      List<Integer> values =
          Arrays.asList(
              newest.get("a"),
              newest.get("b"),
              newest.get("o"),
              newest.get("u"),
              first.get("i"),
              first.get("f"),
              null);
      return List.of(new Version(0, last(last(stretches)).row().live() ? null : 1L, false, values));
    }
    List<Version> versions = new ArrayList<>();
    for (int i = 0; i < stretches.size(); i++) {
      Row opening = stretches.get(i).get(0).row();
      Row closing = last(stretches.get(i)).row();
      if (opening.live()) {
        Observed.Seen next = i + 1 < stretches.size() ? stretches.get(i + 1).get(0) : null;
        long start = setup.cut(stretches.get(i).get(0).at());
        versions.add(
            new Version(
                versions.isEmpty() && !adoptedStarts.contains(start) ? firstStart(start) : start,
                next == null ? null : setup.cut(next.at()),
                next != null && !next.row().live(),
                Arrays.asList(
                    opening.get("a"),
                    opening.get("b"),
                    newest.get("o"),
                    closing.get("u"),
                    opening.get("i"),
                    first.get("f"),
                    closing.get("x"))));
      }
    }
    return versions;
  }

  private long firstStart(long own) {
    return Math.min(setup.hasMin() ? Setup.MIN : own, earliestFact == null ? own : earliestFact);
  }

  private List<List<Observed.Seen>> stretches() {
    NavigableMap<Long, Observed.Seen> standing = new TreeMap<>();
    observed.winners().values().forEach(seen -> standing.put(setup.cut(seen.at()), seen));
    List<List<Observed.Seen>> stretches = new ArrayList<>();
    standing.forEach(
        (start, seen) -> {
          List<Observed.Seen> current = stretches.isEmpty() ? null : last(stretches);
          boolean continues = current != null && continues(current, seen.row());
          if (continues && !adoptedStarts.contains(start)) {
            current.add(seen);
            return;
          }
          // An equal observation does not move an adopted row's start, unless it has a row of its
          // own.
          if (continues
              && current.stream()
                  .noneMatch(
                      earlier ->
                          adoptedStarts.contains(setup.cut(earlier.at())) || hadRow(earlier))) {
            stretches.remove(stretches.size() - 1);
          }
          stretches.add(new ArrayList<>(List.of(seen)));
        });
    // Filling in the new column can make a stretch equal to the one before.
    for (int i = stretches.size() - 1; i > 0; i--) {
      Row earlier = last(stretches.get(i - 1)).row();
      Row later = last(stretches.get(i)).row();
      if (earlier.tracksAs(later)
          && later.get("x") != null
          && later.get("x").equals(earlier.get("x"))) {
        stretches.get(i - 1).addAll(stretches.remove(i));
      }
    }
    return stretches;
  }

  private boolean hadRow(Observed.Seen seen) {
    return marks(seen).anyMatch(shown::contains);
  }

  private sealed interface Mark {}

  private record Place(long start, List<Integer> tracked) implements Mark {}

  private record Stated(Row row) implements Mark {}

  /** A soft delete can move an observation, which then takes its row along. */
  private Stream<Mark> marks(Observed.Seen seen) {
    Mark place = new Place(setup.cut(seen.at()), seen.row().values().subList(0, 2));
    return setup.softDeletes(Setup.Loaded.TIME)
        ? Stream.of(place, new Stated(seen.row()))
        : Stream.of(place);
  }

  /** Notes which observations have a row, now that a merge has written them. */
  void merged() {
    shown =
        stretches().stream()
            .flatMap(List::stream)
            .filter(seen -> seen.row().live())
            .flatMap(this::marks)
            .collect(Collectors.toSet());
  }

  private boolean continues(List<Observed.Seen> stretch, Row row) {
    Row previous = last(stretch).row();
    if (!row.tracksAs(previous)) {
      return false;
    }
    boolean fills =
        previous.get("x") == null
            && olderThanColumn != null
            && setup.cut(stretch.get(0).at()) <= olderThanColumn;
    return fills || Objects.equals(previous.get("x"), row.get("x"));
  }

  private static <T> T last(List<T> list) {
    return list.get(list.size() - 1);
  }
}
