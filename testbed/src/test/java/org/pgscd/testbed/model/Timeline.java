package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Puts a key's observations in order, and finds what each says and when it takes effect. */
final class Timeline {
  /**
   * An observation in its place.
   *
   * @param time its time, or under a sequence the greatest so far
   * @param cancellable whether a row with a later time can overtake it
   */
  record Entry(Observation observation, long time, long effect, boolean cancellable) {
    boolean live() {
      return observation.live();
    }

    Entry takingEffect(long other) {
      return new Entry(observation, time, other, cancellable);
    }
  }

  private final Setup setup;
  private final List<Entry> entries = new ArrayList<>();
  private Entry lastLive;
  private long lastChange = Long.MIN_VALUE;

  Timeline(Setup setup, List<Observation> observations) {
    this.setup = setup;
    observations.stream().sorted(order(setup)).forEach(this::add);
  }

  static Comparator<Observation> order(Setup setup) {
    Comparator<Observation> first =
        setup.dated() && setup.sequenced()
            ? Comparator.comparingLong(Observation::rank).thenComparingLong(Observation::time)
            : Comparator.comparingLong(Observation::time).thenComparingLong(Observation::rank);
    return first.thenComparingLong(Observation::run).thenComparing(each -> !each.live());
  }

  List<Entry> entries() {
    return entries;
  }

  Entry last() {
    return entries.isEmpty() ? null : entries.get(entries.size() - 1);
  }

  /** The values that count from each time on, which are null in a gap. */
  SortedMap<Long, Values> counting(List<Correction> corrections, List<Observation> everObserved) {
    SortedMap<Long, Values> counting = new TreeMap<>();
    Values previous = null;
    for (Entry entry : entries.stream().sorted(Comparator.comparingLong(Entry::effect)).toList()) {
      if (!cancelled(entry)) {
        previous =
            entry.live() ? stated(corrected(entry, corrections, everObserved), previous) : null;
        counting.put(setup.cut(entry.effect()), previous);
      }
    }
    return counting;
  }

  private boolean cancelled(Entry entry) {
    return entry.cancellable()
        && entries.stream()
            .anyMatch(other -> other.time() > entry.time() && other.effect() < entry.effect());
  }

  private void add(Observation next) {
    if (next.scope() != null
        && lastLive != null
        && next.scope() != lastLive.observation().values().get(Column.B)) {
      return;
    }
    Entry before = last();
    long time = before == null ? next.time() : Math.max(next.time(), before.time());
    Entry entry = new Entry(next, time, time, false);
    entries.add(setup.dated() ? placeDated(entry, before) : placeUndated(entry, before));
    lastLive = next.live() ? last() : lastLive;
  }

  private static Values stated(Values own, Values previous) {
    Values values = Values.NONE;
    for (Column column : own.byColumn().keySet()) {
      int inherited = previous == null ? Values.NULL : previous.get(column);
      values = values.with(column, own.states(column) ? own.get(column) : inherited);
    }
    return values;
  }

  private Values corrected(
      Entry entry, List<Correction> corrections, List<Observation> everObserved) {
    Values values = entry.observation().values();
    for (Correction correction : corrections) {
      if (correction.reaches(setup, entry.observation(), entry.effect(), everObserved)) {
        values = values.with(correction.column(), correction.value());
      }
    }
    return values;
  }

  private Entry placeDated(Entry entry, Entry before) {
    Observation own = entry.observation();
    boolean sameTime = before != null && before.observation().time() == own.time();
    if (setup.sequenced()) {
      long time =
          sameTime && own.kind() == Observation.Kind.NEW_VERSION
              ? Math.max(own.seen(), own.time() + 1)
              : own.time();
      return entry.takingEffect(before == null ? time : Math.max(time, before.effect()));
    }
    long earliest =
        Math.max(
            sameTime ? before.effect() : Long.MIN_VALUE,
            lastLive == null ? Long.MIN_VALUE : lastLive.time() + 1);
    if (own.ended() != null) {
      return entry.takingEffect(Math.max(own.ended(), earliest));
    } else if (!sameTime) {
      return entry;
    }
    boolean fillsGap =
        own.live() && before.observation().kind() == Observation.Kind.ADOPTED && !setup.closes();
    boolean endsOrReopens = own.live() != before.live() && !fillsGap;
    long effect =
        endsOrReopens || own.kind() == Observation.Kind.NEW_VERSION
            ? Math.max(own.seen(), earliest)
            : before.effect();
    return new Entry(own, entry.time(), Math.max(effect, own.time()), true);
  }

  private Entry placeUndated(Entry entry, Entry before) {
    Long ended = entry.observation().ended();
    long effect =
        ended != null ? Math.min(entry.time(), Math.max(ended, lastChange + 1)) : entry.time();
    // Extracts that only confirmed the key do not keep it alive past its deletion time.
    entries.replaceAll(each -> each.effect() > effect ? each.takingEffect(effect) : each);
    if (entry.live()
        && (before == null
            || !setup.agree(before.observation().values(), entry.observation().values()))) {
      lastChange = effect;
    }
    return entry.takingEffect(effect);
  }
}
