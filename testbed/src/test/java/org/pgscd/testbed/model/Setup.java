package org.pgscd.testbed.model;

import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.RandomDistribution;

/**
 * A declaration for the property tests, and what happens to its dimension along the way.
 *
 * @param roles which of the optional columns there are: o(verwrite), u(pdate_latest), i(gnore),
 *     f(ixed)
 * @param restates whether the runs of an undated source come in any order
 * @param deep whether keys have many observations that mostly repeat their version
 */
record Setup(
    boolean history,
    boolean dated,
    boolean closes,
    Deletes deletes,
    Loaded loaded,
    boolean inherits,
    boolean scoped,
    boolean incremental,
    String roles,
    String layout,
    boolean surrogate,
    String sourceTime,
    String timeType,
    boolean hasMin,
    boolean restates,
    boolean deep,
    Set<Event> events,
    String key) {

  static final long HOUR = 3_600_000_000L;
  static final long DAY = 24 * HOUR;

  /** Times are microseconds from 2020-01-01, and this one is min_valid_from. */
  static final long MIN = -31 * DAY;

  /** What orders the rows of one key and time: loaded_at of two types, or a sequence. */
  enum Loaded {
    NONE,
    POSITION,
    TIME,
    SEQUENCE
  }

  /** The type of the column named by deleted. */
  enum Deletes {
    NONE,
    FLAG,
    NUMBER,
    CODE,
    TIME
  }

  /** What happens between the runs. */
  enum Event {
    ADOPTION,
    NEW_COLUMN,
    INFERRED_MEMBERS,
    RESUMPTION,
    ERASURE,
    UNDO
  }

  /** How many choices {@link #of} may make, and a number that each of their ranges divides. */
  static final int CHOICES = 32;

  static final int RANGE = 120;

  static Setup random(Random random) {
    return of(random.ints(CHOICES, 0, RANGE).boxed().toList());
  }

  static Arbitrary<Setup> arbitrary() {
    return Arbitraries.integers()
        .between(0, RANGE - 1)
        .withDistribution(RandomDistribution.uniform())
        .withoutEdgeCases()
        .list()
        .ofSize(CHOICES)
        .map(Setup::of);
  }

  /** A smaller number is a plainer choice, so that jqwik can shrink a declaration. */
  static Setup of(List<Integer> numbers) {
    Iterator<Integer> next = numbers.iterator();
    boolean history = !oneIn(next, 5);
    boolean dated = !oneIn(next, 3);
    boolean closes = pick(next, false, !dated, !dated, true);
    boolean sequenced = oneIn(next, dated ? 4 : 2) && !closes;
    Loaded loaded = pick(next, Loaded.NONE, Loaded.POSITION, Loaded.TIME);
    Set<Event> events = EnumSet.noneOf(Event.class);
    for (Event event : Event.values()) {
      // A type 1 table has no times to adopt.
      if (oneIn(next, event == Event.UNDO ? 2 : 5) && (history || event != Event.ADOPTION)) {
        events.add(event);
      }
    }
    String roles =
        Stream.of("o", "u", "i", "f").filter(role -> oneIn(next, 3)).collect(Collectors.joining());
    String layout = pick(next, "default", "adf", "dbt_scd2_plus", "dbt_snapshot", "databricks");
    Deletes deletes = pick(next, Deletes.FLAG, Deletes.NUMBER, Deletes.CODE, Deletes.TIME);
    return new Setup(
        history,
        dated,
        closes,
        oneIn(next, 2) ? deletes : Deletes.NONE,
        sequenced ? Loaded.SEQUENCE : dated ? loaded : Loaded.NONE,
        oneIn(next, 4),
        oneIn(next, 3) && closes,
        oneIn(next, 5),
        roles,
        layout,
        !oneIn(next, 2) || !layout.equals("databricks") || events.contains(Event.INFERRED_MEMBERS),
        pick(next, "timestamp", "timestamptz"),
        pick(next, "timestamp", "timestamptz", "date"),
        oneIn(next, 4) && history,
        pick(next, false, true, true, true) && !dated && closes,
        oneIn(next, 4) && dated && !closes,
        events,
        pick(next, "{k}", "{k,k2}"));
  }

  private static boolean oneIn(Iterator<Integer> next, int times) {
    return next.next() >= RANGE - RANGE / times;
  }

  @SafeVarargs
  private static <T> T pick(Iterator<Integer> next, T... choices) {
    return choices[next.next() * choices.length / RANGE];
  }

  /** The smallest step of a period. */
  long step() {
    return history && timeType.equals("date") ? DAY : 1;
  }

  long gap() {
    return layout.equals("databricks") ? Math.max(1_000_000, step()) : 0;
  }

  long cut(long time) {
    return Math.floorDiv(time, step()) * step();
  }

  /**
   * The run's time, or just after an observation that lies ahead. One that a run placed is
   * corrected instead.
   */
  long after(Seen seen, long runTime) {
    if (seen.at() < runTime) {
      return runTime;
    }
    return seen.placedByRun() ? seen.at() : cut(seen.at()) + step();
  }

  boolean sequenced() {
    return loaded == Loaded.SEQUENCE;
  }

  boolean endsBeforeRun() {
    return !dated && deletes == Deletes.TIME && !sequenced();
  }

  boolean undeletes() {
    return dated && deletes == Deletes.TIME && (loaded == Loaded.TIME || loaded == Loaded.POSITION);
  }

  boolean softDeletes(Loaded by) {
    return dated && deletes != Deletes.NONE && deletes != Deletes.TIME && loaded == by;
  }

  /** Whether a deletion and a live row of one time are both kept. */
  boolean pairsDeletions() {
    return softDeletes(Loaded.NONE)
        || softDeletes(Loaded.TIME)
        || (dated && deletes == Deletes.TIME && !sequenced());
  }

  boolean keepsEachLoad() {
    return softDeletes(Loaded.TIME) || undeletes() || (inherits && loaded != Loaded.NONE);
  }

  /** Whether a type 1 key can show only its first row and its last. */
  boolean keepsEndsOnly() {
    return !history && dated && !closes && deletes == Deletes.NONE && !inherits;
  }

  boolean hasFirstValues() {
    return roles.contains("i") || roles.contains("f");
  }
}
