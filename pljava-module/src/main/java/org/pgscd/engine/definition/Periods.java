package org.pgscd.engine.definition;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a dimension writes time. The times are ISO text.
 *
 * @param openEnd valid_to of an open version, where null is SQL's NULL
 */
public record Periods(
    TimeType type, @Nullable String minValidFrom, @Nullable String openEnd, Duration endGap) {
  private static final Duration MICROSECOND = Duration.ofNanos(1000);

  /** The smallest step that a time column can store. */
  public static Duration resolution(@Nullable Column column) {
    if (column == null) {
      return MICROSECOND;
    }
    if (column.baseType().equals("date")) {
      return Duration.ofDays(1);
    }
    int digits = column.baseType().contains("(") ? Capacity.of(column.baseType()).scale() : 6;
    return MICROSECOND.multipliedBy((long) Math.pow(10, 6 - digits));
  }

  /** The gap that was asked for, else the layout's, as a whole number of the column's steps. */
  public static Duration endGap(Options options, Duration resolution) {
    Duration asked = options.endGap();
    if (asked == null) {
      return options.history() && options.layout().has(Layout.Habit.SECOND_GAP)
          ? Collections.max(List.of(Duration.ofSeconds(1), resolution))
          : Duration.ZERO;
    }
    if (!resolution.multipliedBy(asked.dividedBy(resolution)).equals(asked)) {
      throw Refusal.badOption(
          "end_gap is finer than the periods of dimension " + options.label(),
          "Give whole steps of its time type: whole days for date.");
    }
    return asked;
  }
}
