package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a key's versions may be once some runs are undone: those that the other runs alone give. But
 * a row that a run only repeated counts as brought by the first, and so may be gone with it.
 */
record Undone(Setup setup, List<Load> loads, Set<Long> undone, Long inferredAt) {
  private static final int MOST_REPEATS = 11;

  /** A row of a load, or with no row its word that the key is missing. */
  private record Repeat(int load, Row row) {}

  /**
   * With all repeats first, then with none, then with every mix. Empty if there are too many to
   * try.
   */
  Stream<List<Version>> possibleVersions() {
    List<Repeat> repeats = repeats();
    int all = (1 << Math.min(repeats.size(), MOST_REPEATS + 1)) - 1;
    return repeats.size() > MOST_REPEATS
        ? Stream.of()
        : IntStream.concat(IntStream.of(0, all), IntStream.range(1, all))
            .boxed()
            .flatMap(
                dropped ->
                    Stream.of(false, true).map(missing -> without(repeats, dropped, missing)));
  }

  /** An extract whose row is gone either says nothing of the key, or finds it missing. */
  private List<Version> without(List<Repeat> repeats, int dropped, boolean missing) {
    History history = new History(setup);
    if (inferredAt != null) {
      history.infer(inferredAt);
    }
    for (int i = 0; i < loads.size(); i++) {
      Load load = loads.get(i);
      List<Row> rows = new ArrayList<>(load.rows());
      boolean observes = load.observes();
      for (int r = 0; r < repeats.size(); r++) {
        if (repeats.get(r).load() == i && (dropped >> r & 1) == 1) {
          rows.removeIf(Predicate.isEqual(repeats.get(r).row()));
          observes = !rows.isEmpty() || (missing && repeats.get(r).row() != null);
        }
      }
      if (!undone.contains(load.run())) {
        history.observe(load.with(rows, observes));
      }
    }
    return history.versions();
  }

  /** Full extracts without effective_at have none: each confirms its rows. */
  private List<Repeat> repeats() {
    List<Repeat> repeats = new ArrayList<>();
    List<Row> sent = new ArrayList<>();
    for (int i = 0; i < loads.size() && (setup.dated() || !setup.closes()); i++) {
      Load load = loads.get(i);
      for (Row row :
          undone.contains(load.run()) ? Set.<Row>of() : new LinkedHashSet<>(load.rows())) {
        if (sent.stream()
            .anyMatch(earlier -> repeats(row, earlier) || losesTo(row, earlier, load))) {
          repeats.add(new Repeat(i, row));
        }
      }
      if (setup.closes()
          && load.rows().isEmpty()
          && !undone.contains(load.run())
          && sent.stream()
              .anyMatch(row -> !row.live() || !Objects.equals(row.scope(), sent.get(0).scope()))) {
        repeats.add(new Repeat(i, null));
      }
      sent.addAll(load.rows());
    }
    return repeats;
  }

  private boolean repeats(Row row, Row earlier) {
    if (setup.dated()) {
      return row.equals(earlier);
    } else if (setup.sequenced()) {
      return row.loaded().equals(earlier.loaded());
    }
    // Only what a row shows of a later observation counts. After a deletion, a NULL that was
    // inherited is as good as stated.
    return row.live() == earlier.live()
        && (!row.live()
            || row.with("i", 0)
                .with("f", 0)
                .values()
                .equals(earlier.with("i", 0).with("f", 0).values()));
  }

  /** A row that lost to a repeat in its own run goes with that repeat. */
  private boolean losesTo(Row row, Row earlier, Load load) {
    boolean rivals =
        setup.dated() ? !setup.sequenced() && earlier.time() == row.time() : setup.sequenced();
    boolean keepsOnlyTheNewest =
        !setup.history()
            && !setup.closes()
            && setup.deletes() == Setup.Deletes.NONE
            && !setup.inherits();
    boolean outdated =
        keepsOnlyTheNewest && setup.dated() && !setup.sequenced() && earlier.time() > row.time();
    return (outdated || (rivals && earlier.rank() >= row.rank()))
        && load.rows().stream().anyMatch(own -> repeats(own, earlier));
  }
}
