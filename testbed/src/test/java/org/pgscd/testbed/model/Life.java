package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * All that was sent under one effective_at. The manual's words: a soft delete does not replace the
 * live row. It takes effect when it was loaded, or at the run's time, and the row coming back
 * reopens the key likewise. A row with a later effective_at supersedes both.
 */
final class Life {
  private final Setup setup;

  /**
   * What counts, in the order of arrival. With no loaded_at these are turns, live and deleted by
   * turns.
   */
  private final List<Seen> sent = new ArrayList<>();

  private final List<Seen> shown = new ArrayList<>();

  /** The turns that gave way to what an extract showed. Their runs still brought them. */
  private final List<Seen> overruled = new ArrayList<>();

  Life(Setup setup) {
    this.setup = setup;
  }

  /**
   * Takes one run's rows. Superseded says whether the key has gone on to a later row since the last
   * turn.
   */
  void observe(List<Row> rows, long runTime, LongPredicate superseded) {
    if (setup.softDeletes(Setup.Loaded.NONE)) {
      turn(rows, runTime, superseded);
      return;
    }
    for (Row given : rows) {
      boolean loadedNow =
          setup.softDeletes(Setup.Loaded.TIME) && !given.live() && given.loaded() == null;
      Row row =
          loadedNow ? new Row(given.key(), given.time(), runTime, null, given.scope()) : given;
      boolean bothKinds =
          setup.softDeletes(Setup.Loaded.TIME)
              || setup.deletes() == Setup.Deletes.TIME
              || (!setup.history() && setup.inherits());
      boolean eachLoad =
          setup.softDeletes(Setup.Loaded.TIME) || setup.inherits() || setup.undeletes();
      Predicate<Seen> rival =
          old ->
              (!bothKinds || old.row().live() == row.live())
                  && (!eachLoad || old.row().rank() == row.rank());
      // In type 1 a deletion leaves the live row of its time, whose values the key still shows.
      Predicate<Seen> stronger =
          rival.and(old -> setup.history() || old.row().live() || !row.live());
      Predicate<Seen> weaker = rival.and(old -> setup.history() || !old.row().live() || row.live());
      if (!setup.history() && sent.stream().anyMatch(old -> old.row().equals(row))) {
        continue;
      }
      if (sent.stream().filter(stronger).noneMatch(old -> old.row().rank() > row.rank())) {
        sent.removeIf(weaker.and(old -> old.row().rank() <= row.rank()));
        sent.add(new Seen(row.time(), row, Seen.How.ROW));
      }
    }
  }

  private void turn(List<Row> rows, long runTime, LongPredicate superseded) {
    Optional<Row> live = rows.stream().filter(Row::live).findFirst();
    Optional<Row> deletion = rows.stream().filter(row -> !row.live()).findFirst();
    boolean ended = !sent.isEmpty() && !last().row().live();
    if (live.isPresent() && ended && deletion.isEmpty() && !superseded.test(last().at())) {
      follow(live.get(), runTime);
    } else if (live.isPresent()) {
      correct(live.get(), deletion.isPresent());
    }
    if (deletion.isPresent() && !ended) {
      follow(deletion.get(), runTime);
    }
  }

  /** The row's values replace those that it had when it was last live. */
  private void correct(Row row, boolean staysDeleted) {
    for (int i = sent.size() - 1; i >= 0; i--) {
      if (sent.get(i).row().live()) {
        sent.set(i, new Seen(sent.get(i).at(), row, Seen.How.ROW));
        return;
      }
    }
    if (sent.isEmpty() || !staysDeleted) {
      // It replaces a deletion at its own time. One that a run placed later is soft, and stays.
      sent.removeIf(turn -> turn.at() == row.time());
      sent.add(0, new Seen(row.time(), row, Seen.How.ROW));
    }
  }

  /** A turn at the time of the one before, as in a retry, takes its place. */
  private void follow(Row row, long runTime) {
    long at = sent.isEmpty() ? row.time() : setup.after(last(), runTime);
    drop(old -> old.at() == at);
    sent.add(new Seen(at, row, Seen.How.ROW));
  }

  /** What an extract showed takes the place of a turn that a run put at the same time. */
  void dropTurnAt(long at) {
    Predicate<Seen> givesWay = turn -> turn.at() == at && turn.placedByRun();
    sent.stream().filter(givesWay).forEach(overruled::add);
    drop(givesWay);
  }

  List<Seen> overruled() {
    return overruled;
  }

  private void drop(Predicate<Seen> dropped) {
    // A type 1 row still shows its values.
    sent.stream()
        .filter(dropped.and(turn -> !setup.history() && turn.row().live()))
        .forEach(shown::add);
    sent.removeIf(dropped);
  }

  void erase() {
    sent.replaceAll(Seen::erased);
    shown.replaceAll(Seen::erased);
    overruled.replaceAll(Seen::erased);
  }

  private Seen last() {
    return sent.get(sent.size() - 1);
  }

  /** Its observations in order, whatever may supersede them. */
  List<Seen> inOrder() {
    if (setup.softDeletes(Setup.Loaded.NONE)) {
      return Stream.concat(shown.stream(), sent.stream()).toList();
    }
    Comparator<Seen> byLoad = Comparator.comparingLong(seen -> seen.row().rank());
    Comparator<Seen> deletionLast = Comparator.comparing(seen -> !seen.row().live());
    List<Seen> loads = new ArrayList<>(sent);
    loads.sort(
        setup.deletes() == Setup.Deletes.TIME
            ? deletionLast.thenComparing(byLoad)
            : setup.softDeletes(Setup.Loaded.TIME) ? byLoad.thenComparing(deletionLast) : byLoad);
    for (int i = 1; i < loads.size() && setup.softDeletes(Setup.Loaded.TIME); i++) {
      Seen before = loads.get(i - 1);
      Row row = loads.get(i).row();
      loads.set(
          i,
          new Seen(
              row.live() == before.row().live()
                  ? before.at()
                  : Math.max(row.rank(), before.at() + 1),
              row,
              Seen.How.ROW));
    }
    return loads;
  }
}
