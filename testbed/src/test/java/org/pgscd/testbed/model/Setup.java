package org.pgscd.testbed.model;

import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
    Event event,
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
    NOTHING,
    ADOPTION,
    NEW_COLUMN,
    INFERRED_MEMBERS,
    RESUMPTION,
    UNDO
  }

  static Setup random(Random random) {
    boolean history = random.nextInt(5) > 0;
    boolean dated = random.nextInt(3) > 0;
    boolean closes = random.nextInt(dated ? 4 : 3) < (dated ? 1 : 2);
    Loaded loaded =
        !closes && random.nextInt(dated ? 4 : 2) == 0
            ? Loaded.SEQUENCE
            : dated ? pick(random, Loaded.NONE, Loaded.POSITION, Loaded.TIME) : Loaded.NONE;
    Event event =
        random.nextInt(3) == 0
            ? Event.UNDO
            : random.nextBoolean()
                ? Event.NOTHING
                : history ? pick(random, Event.values()) : Event.RESUMPTION;
    String roles =
        random.nextBoolean()
            ? ""
            : Stream.of("o", "u", "i", "f")
                .filter(role -> random.nextBoolean())
                .collect(Collectors.joining());
    // Once its ledger is purged, a period shorter than the gap has no end on record.
    String layout =
        event == Event.ADOPTION
            ? pick(random, "default", "adf", "dbt_scd2_plus", "dbt_snapshot")
            : pick(random, "default", "adf", "dbt_scd2_plus", "dbt_snapshot", "databricks");
    boolean restates =
        !dated
            && closes
            && event != Event.ADOPTION
            && event != Event.NEW_COLUMN
            && event != Event.RESUMPTION
            && random.nextInt(4) > 0;
    Deletes deletes =
        random.nextBoolean()
            ? Deletes.NONE
            : pick(random, Deletes.FLAG, Deletes.NUMBER, Deletes.CODE, Deletes.TIME);
    boolean inherits = event != Event.ADOPTION && random.nextInt(4) == 0;
    boolean scoped = closes && random.nextInt(3) == 0;
    return new Setup(
        history,
        dated,
        closes,
        deletes,
        loaded,
        inherits,
        scoped,
        random.nextInt(5) == 0,
        roles,
        layout,
        !layout.equals("databricks") || event == Event.INFERRED_MEMBERS || random.nextBoolean(),
        pick(random, "timestamp", "timestamptz"),
        pick(random, "date", "timestamp", "timestamptz"),
        history && random.nextInt(4) == 0,
        restates,
        dated && !closes && event != Event.UNDO && random.nextInt(4) == 0,
        event,
        pick(random, "{k}", "{k,k2}"));
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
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

  /** An undated source's unchanged rows are not kept, so first values are exact only in order. */
  boolean knowsFirstValues() {
    return (dated && (history || event != Event.UNDO))
        || sequenced()
        || (!restates
            && step() == 1
            && event != Event.UNDO
            && !scoped
            && !inherits
            && !incremental);
  }
}
