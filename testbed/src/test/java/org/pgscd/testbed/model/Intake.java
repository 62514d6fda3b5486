package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.pgscd.testbed.model.Observation.Kind;

/** Decides what a run records for one key, and which of its rows are bad. */
final class Intake {
  private final Setup setup;
  private final KeyHistory key;
  private final Run run;
  private final List<Observation> stored;
  private final Observation last;
  private final Values current;
  private final List<Observation> recorded = new ArrayList<>();
  private final List<Observation> sent;
  private final boolean unchanged;
  private int rejected;

  Intake(Setup setup, KeyHistory key, Run run, List<Row> rows) {
    this(setup, key, run, rows, false);
  }

  /** What an extract observes of a key that counts as unchanged. */
  static List<Observation> confirming(Setup setup, KeyHistory key, Run run) {
    return new Intake(setup, key, run, List.of(), true).recorded();
  }

  private Intake(Setup setup, KeyHistory key, Run run, List<Row> rows, boolean unchanged) {
    this.setup = setup;
    this.key = key;
    this.run = run;
    stored = key.observations().stream().sorted(Timeline.order(setup)).toList();
    last = stored.isEmpty() ? null : stored.get(stored.size() - 1);
    current = key.current();
    Ties ties =
        new Ties(
            setup,
            rows.stream().filter(this::isUnread).map(this::read).toList(),
            everObserved().toList());
    rejected = ties.rejected();
    this.unchanged = unchanged || rejected > 0;
    long latest = rows.stream().mapToLong(row -> Ties.time(setup, row)).max().orElse(0);
    sent =
        ties.winners().stream()
            .map(row -> observe(row, latest))
            .sorted(Timeline.order(setup))
            .toList();
    if (setup.restates()) {
      sent.forEach(this::takeExtract);
      missingFrom().forEach(scope -> takeExtract(missing(run.time(), scope)));
    } else if (!setup.dated()) {
      sent.stream().filter(this::isUndatedNews).forEach(recorded::add);
    } else if (setup.closes() && rows.isEmpty()) {
      takeAbsence();
    } else {
      sent.forEach(next -> takeDated(next));
    }
  }

  /** Whether a good row is news, even if a bad one keeps it from being recorded. */
  boolean hasNews() {
    return recorded.stream().anyMatch(each -> each.kind() != Kind.CONFIRMATION);
  }

  boolean hasOnlyRepeats() {
    return rejected == 0 && sent.stream().allMatch(this::repeats);
  }

  boolean contradicts(Values values) {
    return sent.stream()
        .anyMatch(
            each -> each.live() && each.values().contradicts(values, values.byColumn().keySet()));
  }

  List<Observation> recorded() {
    return setup.closes() && setup.dated() && rejected > 0 ? List.of() : recorded;
  }

  int rejected() {
    return rejected;
  }

  private Stream<Observation> everObserved() {
    return key.everObserved().stream();
  }

  private Observation lastWord() {
    return everObserved()
        .max(
            Comparator.comparing((Observation each) -> each.run() != Observation.NO_RUN)
                .thenComparing(Timeline.order(setup)))
        .orElseThrow();
  }

  private boolean isUnread(Row row) {
    return setup.dated()
        || !setup.sequenced()
        || lastSent(each -> each.rank() >= Ties.rank(row)) == null;
  }

  /**
   * The source's last word, even if an adoption replaced it. Of adopted rows, the first stands in.
   */
  private Observation lastSent(Predicate<Observation> wanted) {
    return everObserved()
        .filter(wanted)
        .max(
            Comparator.comparingLong(Observation::rank)
                .thenComparingLong(Observation::run)
                .thenComparing(each -> !each.live()))
        .orElse(null);
  }

  private Row read(Row row) {
    boolean loadedNow =
        setup.dated()
            && setup.order() == Setup.Order.LOAD_TIME
            && !row.live()
            && row.loaded() == null;
    return (loadedNow ? row.loadedAt(run.time()) : row).with(key.erased(row.values()));
  }

  private Observation observe(Row row, long latestRow) {
    boolean endsLater =
        setup.dated() && setup.closes() && row.ended() != null && row.ended() > latestRow;
    boolean seenWhenLoaded =
        setup.order() == Setup.Order.LOAD_TIME
            && row.loaded() != null
            && !(setup.closes() && last != null && row.loaded() <= last.time());
    return new Observation(
        run.id(),
        endsLater ? row.ended() : setup.dated() ? Ties.time(setup, row) : run.time(),
        setup.sequenced() || setup.keepsEachLoad() ? row.loaded() : null,
        seenWhenLoaded ? row.loaded() : run.time(),
        row.live() ? row.values() : null,
        setup.sequenced() ? null : row.ended(),
        !row.live() && setup.scoped() && setup.restates()
            ? Integer.valueOf(row.values().get(Column.B))
            : null,
        Kind.PLAIN);
  }

  private Observation missing(long time, Integer scope) {
    return new Observation(run.id(), time, null, run.time(), null, null, scope, Kind.PLAIN);
  }

  /** The scopes of the run that have no row of the key. A whole source is the scope null. */
  private Stream<Integer> missingFrom() {
    Stream<Integer> scopes = setup.scoped() ? run.scopes().stream() : Stream.of((Integer) null);
    return scopes.filter(
        scope ->
            sent.stream().noneMatch(each -> each.live() || Objects.equals(each.scope(), scope)));
  }

  private void takeExtract(Observation next) {
    List<Observation> earlier = stored.stream().filter(each -> each.time() <= run.time()).toList();
    if (earlier.stream().noneMatch(Observation::live)) {
      // Of a key that has not lived, another scope can only give a deletion time.
      earlier =
          earlier.stream()
              .filter(each -> each.ended() != null || Objects.equals(each.scope(), next.scope()))
              .toList();
    }
    Timeline.Entry entry = new Timeline(setup, earlier).last();
    Observation before = entry == null ? null : entry.observation();
    boolean elsewhere =
        next.scope() != null
            && before != null
            && !next.scope()
                .equals(
                    before.live()
                        ? Integer.valueOf(before.values().get(Column.B))
                        : before.scope());
    if (before == null || elsewhere) {
      recorded.add(next.live() || next.ended() != null ? next : next.as(Kind.CONFIRMATION));
    } else if (unchanged
        || (setup.agree(next.values(), before.values())
            && (next.ended() == null || next.ended().equals(before.ended())))) {
      recorded.add(next.confirming(before));
    } else {
      recorded.add(next);
    }
  }

  private boolean isUndatedNews(Observation next) {
    if (setup.sequenced()) {
      return stored.stream().allMatch(each -> each.rank() < next.rank());
    }
    return last == null ? next.live() : !setup.agree(next.values(), last.values());
  }

  private void takeAbsence() {
    if (current != null && (!setup.scoped() || run.scopes().contains(current.get(Column.B)))) {
      recorded.add(
          missing(
              last.time() < run.time() ? run.time() : setup.cut(last.time()) + setup.step(),
              setup.scoped() ? Integer.valueOf(current.get(Column.B)) : null));
    }
  }

  private void takeDated(Observation row) {
    Observation next = row;
    boolean newest = row.equals(sent.get(sent.size() - 1)) && !(setup.closes() && unchanged);
    boolean present = setup.closes() && newest && last != null;
    boolean stale = present && next.time() < last.time();
    if (stale) {
      next = row.at(last.time(), row.seen());
      if (row.live()
          ? showsCurrent(row)
              || setup.agree(row.values(), last.values())
              || (current != null && setup.agree(row.values(), lastWord().values()))
          : current == null) {
        return;
      }
    }
    if ((!stale && repeats(next)) || reloadsReplaced(next)) {
      return;
    }
    Observation samePosition =
        setup.sequenced() ? lastSent(each -> each.rank() == row.rank()) : null;
    if (samePosition != null && samePosition.time() != row.time()) {
      rejected += comesAgain(row, samePosition) ? 0 : 1;
    } else if (setup.scoped()
        && next.live()
        && last != null
        && last.live()
        && next.time() == last.time()
        && last.values().get(Column.B) != next.values().get(Column.B)) {
      recorded.add(next.at(next.time(), run.time()).as(Kind.NEW_VERSION));
    } else if (!changesInPlace(next) || setup.sameTime() == Setup.SameTime.CORRECT) {
      recorded.add(next);
    } else if (setup.sameTime() == Setup.SameTime.ERROR) {
      rejected++;
    } else {
      recorded.add(setup.sequenced() && !newest ? next : next.as(Kind.NEW_VERSION));
    }
  }

  private boolean reloadsReplaced(Observation next) {
    Observation newest = lastSent(each -> each.time() == next.time());
    Observation earlierLoad =
        sent.stream()
            .takeWhile(each -> !each.equals(next))
            .filter(each -> each.time() == next.time())
            .reduce((earlier, later) -> later)
            .orElse(null);
    return setup.keepsEachLoad()
        && next.live()
        && newest != null
        && isReplaced(newest)
        && newest.rank() < next.rank()
        && newest.saysTheSameAs(next)
        && (earlierLoad == null || earlierLoad.saysTheSameAs(next));
  }

  private boolean isReplaced(Observation observation) {
    return key.replaced().contains(observation);
  }

  private boolean showsCurrent(Observation row) {
    return current != null
        && (!last.live() || setup.roles().keySet().stream().allMatch(last.values()::has))
        && !row.values().contradicts(current, setup.columnsOutside(Role.IGNORE, Role.FIXED));
  }

  private boolean repeats(Observation next) {
    boolean besideDeletion =
        next.live() && sent.stream().anyMatch(each -> !each.live() && each.isAt(next));
    Observation same = lastSent(next::isAt);
    return same != null && (same.saysTheSameAs(next) || (besideDeletion && !same.live()));
  }

  /** Whether a stored position with another time is a repeat. */
  private boolean comesAgain(Observation next, Observation same) {
    List<Column> fixed = setup.columns(Role.FIXED);
    return setup.agree(same.values(), next.values())
        && !(next.live() && next.values().contradicts(same.values(), fixed))
        && (next.time() < same.time()
            || stored.stream()
                .noneMatch(each -> each.rank() > next.rank() && each.time() < next.time()));
  }

  /** Whether on_same_time decides about the row. */
  private boolean changesInPlace(Observation next) {
    if (!next.live()) {
      return false;
    }
    List<Column> tracked = setup.columns(Role.TRACK);
    if (setup.sameTime() == Setup.SameTime.NEW_VERSION && setup.keepsEachLoad()) {
      // As if each load had come in a run of its own.
      if (sent.stream().anyMatch(each -> each.rank() < next.rank() && each.time() > next.time())) {
        return false;
      }
      Observation before = recorded.isEmpty() ? null : recorded.get(recorded.size() - 1);
      if (before != null
          && before.time() == next.time()
          && (last == null || Timeline.order(setup).compare(before, last) > 0)) {
        return before.live() && next.values().contradicts(before.values(), tracked);
      }
    }
    return last != null
        && last.live()
        && next.time() == last.time()
        && next.rank() >= last.rank()
        && next.values().contradicts(last.values(), tracked)
        && (current == null || next.values().contradicts(current, tracked));
  }
}
