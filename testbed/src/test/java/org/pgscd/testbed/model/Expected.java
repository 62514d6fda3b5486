package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The model of one key: what happened to it, and what its versions must be. */
final class Expected {
  private final Setup setup;
  private final List<String> log = new ArrayList<>();

  private final NavigableMap<Long, List<Consumer<History>>> eventsAfterRun = new TreeMap<>();

  private final Map<Long, Integer> scopeBefore = new HashMap<>();
  private final Brought brought;
  private History history;
  private long lastRun;
  private long erasedAfter = Long.MAX_VALUE;
  private boolean wasSent;

  /**
   * A type 1 row stays, ended, when a merge corrects all of its observations away, until an undo
   * withdraws its values.
   */
  private List<Version> shown = List.of();

  private boolean endedByCorrection;

  Expected(Setup setup) {
    this.setup = setup;
    history = new History(setup);
    brought = new Brought(setup);
  }

  History history() {
    return history;
  }

  List<Version> versions() {
    return shown;
  }

  /** Returns how many rows are rejected. */
  int observe(Load load) {
    note(load.toString());
    lastRun = load.run();
    wasSent |= !load.rows().isEmpty();
    List<Row> sent =
        (load.run() > erasedAfter ? load.erased() : load)
            .rows().stream()
                // A type 1 row shows its last observation, and is not filled in from another.
                .map(
                    row ->
                        !setup.history() && row.live() && Row.LACKING.equals(row.get("x"))
                            ? row.with("x", null)
                            : row)
                .toList();
    List<Row> accepted = new Positions(setup, brought.remembered()).accept(sent);
    Load observed = load.with(brought.winners(load.with(accepted, true)), load.observes());
    boolean stale = history.isStale(observed);
    scopeBefore.put(load.run(), history.scope());
    brought.add(history.observeNews(observed, row -> brought.isRepeat(row, history::wasRejected)));
    show(false);
    return sent.size() - (stale ? 0 : accepted.size());
  }

  /** Something other than a merge. */
  void happen(String what, Consumer<History> event) {
    note(what);
    eventsAfterRun.computeIfAbsent(lastRun, run -> new ArrayList<>()).add(event);
    event.accept(history);
    show(false);
  }

  void adopt(boolean hasNewColumn) {
    List<Version> versions = shown;
    brought.adopt(lastRun);
    happen("adoption", its -> its.adopt(versions, hasNewColumn));
  }

  void erase() {
    note("erasure");
    erasedAfter = lastRun;
    brought.erase(lastRun);
    history.pinVersions();
    history.erase();
    shown = shown.stream().map(Version::erased).toList();
    show(false);
  }

  private void note(String event) {
    log.add(event);
  }

  boolean wasSent() {
    return wasSent;
  }

  void undo(long run) {
    note("undo " + run);
    Integer scope = scopeBefore.get(run);
    endedByCorrection &= !brought.hasValuesOf(run);
    brought.withdraw(run, load -> load.scopes().contains(scope));
    History twin = new History(setup);
    // What later runs brought is placed again with the values that it has now.
    erasedAfter = erasedAfter == Long.MAX_VALUE ? erasedAfter : Math.min(erasedAfter, run);
    long replayed = -1;
    for (Load load : brought.loads()) {
      replay(twin, replayed, load.run());
      twin.observe(load.run() > erasedAfter ? load.erased() : load);
      replayed = load.run();
    }
    replay(twin, replayed, Long.MAX_VALUE);
    twin.continueFrom(history);
    history = twin;
    show(true);
  }

  private void replay(History twin, long fromRun, long toRun) {
    eventsAfterRun
        .subMap(fromRun, toRun)
        .values()
        .forEach(events -> events.forEach(event -> event.accept(twin)));
    if (erasedAfter < toRun) {
      twin.erase();
    }
  }

  private void show(boolean undone) {
    List<Version> versions = history.versions();
    endedByCorrection =
        !setup.history()
            && versions.isEmpty()
            && !shown.isEmpty()
            && (endedByCorrection || !undone);
    shown =
        endedByCorrection ? List.of(new Version(0, 1L, false, shown.get(0).values())) : versions;
  }

  /** Rules 1 to 4, 8 and 9. */
  void check(int key, List<Subject.Stored> rows, Subject subject) {
    assertThat(rows.stream().filter(row -> !row.retired()).map(Subject.Stored::text).toList())
        .as("key %s under %s after\n%s", key, setup, this)
        .isEqualTo(shown.stream().map(subject::text).toList());
  }

  @Override
  public String toString() {
    return String.join("\n", log).replaceAll("key=\\d+, |00000000\\b", "");
  }
}
