package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The model of one key: what was loaded, and what its versions must be. */
final class Expected {
  private final Setup setup;
  private final History history;
  private final List<Load> loads = new ArrayList<>();
  private final List<String> log = new ArrayList<>();
  private final Set<Long> undone = new HashSet<>();
  private Positions positions;
  private Long inferredAt;

  Expected(Setup setup) {
    this.setup = setup;
    history = new History(setup);
    positions = new Positions(setup);
  }

  History history() {
    return history;
  }

  /** Returns how many rows are rejected. */
  int observe(Load load) {
    note(load.toString());
    List<Row> accepted = positions.accept(load, undone);
    loads.add(load.with(accepted, load.observes()));
    return load.rows().size()
        - accepted.size()
        + history.observe(load.with(accepted, load.observes()));
  }

  void adopt() {
    history.adopt();
    positions = new Positions(setup);
  }

  void note(String event) {
    log.add(event);
  }

  boolean wasSent() {
    return loads.stream().anyMatch(load -> !load.rows().isEmpty());
  }

  void infer(long factTime) {
    inferredAt = factTime;
    history.infer(factTime);
  }

  void undo(long run) {
    undone.add(run);
    note("undo " + run);
  }

  /** Rules 1 to 4, 8 and 9. */
  void check(int key, List<Subject.Stored> rows, Subject subject) {
    List<String> actual =
        rows.stream()
            .filter(row -> !row.retired())
            .map(Subject.Stored::text)
            .map(this::comparable)
            .toList();
    Stream<List<Version>> possible =
        undone.isEmpty()
            ? Stream.of(history.versions())
            : new Undone(setup, loads, undone, inferredAt).possibleVersions();
    List<String> first = null;
    for (Iterator<List<Version>> next = possible.iterator(); next.hasNext(); ) {
      List<String> expected =
          next.next().stream().map(subject::text).map(this::comparable).toList();
      // A merge never deletes a row, and in type 1 nothing says that it is retired but that it has
      // ended.
      boolean leftOver =
          expected.isEmpty()
              && actual.size() == 1
              && !setup.history()
              && actual.get(0).startsWith("0 1 ");
      if (leftOver || expected.equals(actual)) {
        return;
      }
      first = first == null ? expected : first;
    }
    if (first != null) {
      assertThat(actual).as("key %s under %s after\n%s", key, setup, this).isEqualTo(first);
    }
  }

  private String comparable(String version) {
    String[] cells = version.split(" ", -1);
    if (!setup.knowsFirstValues()) {
      Arrays.fill(cells, 6, 8, "?");
    }
    return String.join(" ", cells);
  }

  @Override
  public String toString() {
    return String.join("\n", log).replaceAll("key=\\d+, |00000000\\b", "");
  }
}
