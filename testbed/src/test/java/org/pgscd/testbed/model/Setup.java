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
 */
record Setup(
    boolean history,
    boolean dated,
    boolean closes,
    boolean deletes,
    Loaded loaded,
    String roles,
    String layout,
    String sourceTime,
    String timeType,
    boolean hasMin,
    boolean restates,
    Event event,
    String key) {

  static final long HOUR = 3_600_000_000L;
  static final long DAY = 24 * HOUR;

  /** Times are microseconds from 2020-01-01, and this one is min_valid_from. */
  static final long MIN = -31 * DAY;

  /** The type of loaded_at. */
  enum Loaded {
    NONE,
    POSITION,
    TIME
  }

  /** What happens between two of the runs. */
  enum Event {
    NOTHING,
    ADOPTION,
    NEW_COLUMN,
    INFERRED_MEMBERS,
    RESUMPTION
  }

  static Setup random(Random random) {
    boolean history = random.nextInt(5) > 0;
    boolean dated = random.nextInt(3) > 0;
    boolean closes = random.nextInt(dated ? 4 : 3) < (dated ? 1 : 2);
    Event event =
        random.nextBoolean()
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
    return new Setup(
        history,
        dated,
        closes,
        random.nextBoolean(),
        dated ? pick(random, Loaded.values()) : Loaded.NONE,
        roles,
        layout,
        pick(random, "timestamp", "timestamptz"),
        pick(random, "date", "timestamp", "timestamptz"),
        history && random.nextInt(4) == 0,
        !dated
            && closes
            && (event == Event.NOTHING || event == Event.INFERRED_MEMBERS)
            && random.nextInt(4) > 0,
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

  boolean softDeletes(Loaded by) {
    return dated && deletes && loaded == by;
  }

  /** An undated source's unchanged rows are not kept, so first values are exact only in order. */
  boolean knowsFirstValues() {
    return dated || (!restates && step() == 1);
  }
}
