package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rules that turn a key's observations into versions. It shares nothing with the engine. */
final class History {
  private final Setup setup;
  private Observed observed;
  private final Set<Long> pins = new HashSet<>();
  private Shown shown;
  private Long earliestFact;
  private final Set<Long> staleRuns = new HashSet<>();
  private final Map<Long, List<Row>> lastStale = new HashMap<>();

  History(Setup setup) {
    this.setup = setup;
    shown = Shown.of(setup, List.of());
    observed = Observed.of(setup);
  }

  /** Takes what a run brought for the key. */
  void observe(Load load) {
    if (isStale(load)) {
      staleRuns.add(load.run());
      lastStale.put(load.rows().get(0).time(), load.rows());
    } else {
      observed.observe(load);
      merged();
    }
  }

  /** Takes all that a run says of the key, and returns what of it was not a repeat. */
  Load observeNews(Load load, Predicate<Row> sentBefore) {
    if (isStale(load)) {
      staleRuns.add(load.run());
      boolean repeats = load.rows().equals(lastStale.put(load.rows().get(0).time(), load.rows()));
      return repeats ? load.with(List.of(), false) : load;
    }
    Load news = observed.observeNews(load, sentBefore);
    merged();
    return news;
  }

  boolean wasRejected(Load load) {
    return staleRuns.contains(load.run());
  }

  /** The scope in which an extract could find the key missing. */
  Integer scope() {
    return observed.inOrder().stream()
        .filter(seen -> seen.row().live())
        .reduce((earlier, later) -> later)
        .map(seen -> seen.row().scope())
        .orElse(null);
  }

  /** For a twin that takes over after an undo. */
  void continueFrom(History before) {

    observed.continueFrom(before.observed);
    pins.clear();
    pins.addAll(before.pins);
    shown = before.shown;
    List<Long> lost = new ArrayList<>(before.realVersions().stream().map(Version::start).toList());
    realVersions().forEach(version -> lost.remove(Long.valueOf(version.start())));
    lost.forEach(pins::remove);
    merged();
  }

  /** Keeps each version apart from the one before, which may look the same after an erasure. */
  void pinVersions() {
    realVersions().stream().skip(1).forEach(version -> pins.add(version.start()));
  }

  void erase() {
    if (!pins.isEmpty()) {
      shown =
          Shown.of(setup, stretches().stream().flatMap(List::stream).map(Seen::erased).toList());
    }
    observed.erase();
    lastStale.replaceAll((time, rows) -> rows.stream().map(Row::erased).toList());
  }

  boolean isStale(Load load) {
    return !load.rows().isEmpty() && isStale(load.rows().get(0));
  }

  private boolean isStale(Row row) {
    if (!(setup.history()
        && setup.dated()
        && setup.closes()
        && setup.loaded() == Setup.Loaded.NONE
        && row.live())) {
      return false;
    }
    List<Seen> standing = standing();
    if (standing.isEmpty()
        || !last(standing).row().live()
        || row.time() > last(standing).at()
        || last(standing).movesTo(row)) {
      return false;
    }
    Row current = last(standing).row();
    boolean unfilled =
        Row.LACKING.equals(last(inherited()).row().get("x")) && current.get("x") == null;
    return Stream.of("a", "b", "x")
        .filter(
            column ->
                !Row.UNSTATED.equals(row.get(column))
                    && !Row.LACKING.equals(row.get(column))
                    && !(column.equals("x") && unfilled))
        .anyMatch(column -> !Objects.equals(row.get(column), current.get(column)));
  }

  /** Forgets all but what the rows of the dimension show. */
  void adopt(List<Version> versions, boolean hasNewColumn) {
    observed = Observed.of(setup);
    earliestFact = null;
    lastStale.clear();
    pins.clear();
    for (int i = 0; i < versions.size(); i++) {
      Version version = versions.get(i);
      Integer scope = setup.scoped() ? version.values().get(1) : null;
      Row row = new Row(0, version.start(), null, version.values(), scope);
      observed.adopt(
          new Seen(version.start(), hasNewColumn ? row : row.with("x", Row.LACKING), Seen.How.ROW));
      if (version.endsInDeletion()) {
        // No row shows a period that is shorter than the end gap.
        long end = Math.max(version.end(), version.start() + setup.gap());
        if (i + 1 == versions.size() || end < versions.get(i + 1).start()) {
          observed.adopt(Seen.absence(end));
        }
      }
      pins.add(version.start());
    }
    merged();
  }

  /** Infers a member, if the key has never been observed. */
  void infer(long factTime) {
    earliestFact = setup.hasMin() ? Setup.MIN : setup.cut(factTime);
  }

  List<Version> versions() {
    List<Version> versions = realVersions();
    return versions.isEmpty() && earliestFact != null
        ? List.of(
            new Version(
                setup.history() ? earliestFact : 0, null, false, Arrays.asList(new Integer[7])))
        : versions;
  }

  boolean isInferred() {
    return earliestFact != null;
  }

  List<Version> realVersions() {
    List<List<Seen>> stretches = stretches();
    List<Row> live =
        stretches.stream().flatMap(List::stream).map(Seen::row).filter(Row::live).toList();
    if (live.isEmpty()) {
      return List.of();
    }
    Row first = live.get(0);
    Row newest = last(live);
    if (!setup.history()) {
      List<Integer> values = newest.with("i", first.get("i")).with("f", first.get("f")).values();
      return List.of(new Version(0, last(last(stretches)).row().live() ? null : 1L, false, values));
    }
    List<Version> versions = new ArrayList<>();
    for (int i = 0; i < stretches.size(); i++) {
      Row opening = stretches.get(i).get(0).row();
      if (opening.live()) {
        Seen next = i + 1 < stretches.size() ? stretches.get(i + 1).get(0) : null;
        long start = setup.cut(stretches.get(i).get(0).at());
        versions.add(
            new Version(
                versions.isEmpty() && !pins.contains(start) ? firstStart(start) : start,
                next == null ? null : setup.cut(next.at()),
                next != null && !next.row().live(),
                opening
                    .with("o", newest.get("o"))
                    .with("u", last(stretches.get(i)).row().get("u"))
                    .with("f", first.get("f"))
                    .values()));
      }
    }
    return versions;
  }

  private long firstStart(long own) {
    return Math.min(setup.hasMin() ? Setup.MIN : own, earliestFact == null ? own : earliestFact);
  }

  /** A value that is not stated is the previous one; NULL if there is none, or after a deletion. */
  private List<Seen> inherited() {
    List<Seen> all = new ArrayList<>();
    for (Seen seen : observed.inOrder()) {
      Row row = seen.row();
      for (String column : Row.COLUMNS) {
        if (row.live() && Row.UNSTATED.equals(row.get(column))) {
          Integer previous =
              all.isEmpty() || !last(all).row().live() ? null : last(all).row().get(column);
          row = row.with(column, Row.LACKING.equals(previous) ? null : previous);
        }
      }
      all.add(new Seen(seen.at(), row, seen.how(), seen.row()));
    }
    return setup.endsBeforeRun() ? withTimedEndings(all) : all;
  }

  /** A key ends at its deletion's time, but after its last change and no later than the run. */
  private List<Seen> withTimedEndings(List<Seen> observed) {
    List<Seen> placed = new ArrayList<>();

    long changedAt = 0;
    for (int i = 0; i < observed.size(); i++) {
      Seen seen = observed.get(i);
      boolean followsLive = i > 0 && observed.get(i - 1).row().live();
      if (seen.row().live()) {
        boolean repeats =
            followsLive
                && !pins.contains(setup.cut(seen.at()))
                && shown(seen).equals(shown(observed.get(i - 1)));
        changedAt = repeats ? changedAt : seen.at();
      } else if (followsLive && seen.how() == Seen.How.ROW) {
        long end = Math.min(seen.at(), Math.max(seen.row().time(), changedAt + 1));
        placed.removeIf(repeat -> repeat.at() >= end);
        seen = new Seen(end, seen.row(), seen.how());
      }
      placed.add(seen);
    }
    return placed;
  }

  /** What a row shows of a later observation, and which columns that one left unstated. */
  private List<Object> shown(Seen seen) {
    return List.of(
        seen.row().with("i", 0).with("f", 0).values(),
        seen.asSent().values().stream().map(Row.UNSTATED::equals).toList());
  }

  /**
   * The last observation of each slot. One older than x has it from the one before in its version,
   * else from the first that has it.
   */
  private List<Seen> standing() {
    NavigableMap<Long, Seen> slots = new TreeMap<>();
    inherited().forEach(seen -> slots.put(setup.cut(seen.at()), seen));
    List<Seen> standing = new ArrayList<>(slots.values());
    if (!setup.history()) {
      // A type 1 row shows the values of a live row even if a deletion shares its time.
      NavigableMap<Long, Seen> live = new TreeMap<>();
      inherited().stream()
          .filter(seen -> seen.row().live())
          .forEach(seen -> live.put(seen.at(), seen));
      live.values()
          .removeIf(seen -> seen.how() != Seen.How.ROW || slots.get(seen.at()).row().live());
      standing.addAll(0, live.values());
      standing.sort(Comparator.comparingLong(Seen::at));
    }
    for (int i = 0; i < standing.size(); i++) {
      Row row = standing.get(i).row();
      if (row.live() && Row.LACKING.equals(row.get("x"))) {
        long at = setup.cut(standing.get(i).at());
        boolean continues = i > 0 && standing.get(i - 1).row().tracksAs(row) && !pins.contains(at);
        Integer x =
            continues
                ? standing.get(i - 1).row().get("x")
                : standing.stream()
                    .skip(i)
                    .takeWhile(
                        later ->
                            setup.cut(later.at()) == at || !pins.contains(setup.cut(later.at())))
                    .map(Seen::row)
                    .takeWhile(row::tracksAs)
                    .filter(later -> !Row.LACKING.equals(later.get("x")))
                    .findFirst()
                    .map(later -> later.get("x"))
                    .orElse(null);
        standing.set(
            i,
            new Seen(
                standing.get(i).at(),
                row.with("x", x),
                standing.get(i).how(),
                standing.get(i).asSent()));
      }
    }
    return standing;
  }

  private List<List<Seen>> stretches() {
    List<List<Seen>> stretches = new ArrayList<>();
    for (Seen seen : standing()) {
      List<Seen> current = stretches.isEmpty() ? null : last(stretches);
      boolean continues =
          current != null
              && last(current).row().tracksAs(seen.row())
              && Objects.equals(last(current).row().get("x"), seen.row().get("x"));
      if (continues && !pins.contains(setup.cut(seen.at()))) {
        current.add(seen);
        continue;
      }
      // An equal observation does not move an adopted row's start, unless it has a row of its own.
      if (continues
          && current.stream()
              .noneMatch(earlier -> pins.contains(setup.cut(earlier.at())) || shown.has(earlier))) {
        stretches.remove(stretches.size() - 1);
      }
      stretches.add(new ArrayList<>(List.of(seen)));
    }
    return stretches;
  }

  /** Notes which observations have a row, now that a merge has written them. */
  private void merged() {
    observed.forgetRepeats();
    if (!pins.isEmpty()) {
      shown = Shown.of(setup, stretches().stream().flatMap(List::stream).toList());
    }
  }

  private static <T> T last(List<T> list) {
    return list.get(list.size() - 1);
  }
}
