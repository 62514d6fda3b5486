package org.pgscd.testbed.bench;

import java.util.Locale;
import java.util.Optional;
import org.pgscd.testbed.bench.Textbook.Load;

/** What the scenarios are, in an order that lets most start where the one before ended. */
enum Scenario {
  INITIAL("initial", Load.INITIAL),
  DAILY("daily", Load.DAILY),
  RERUN("rerun", Load.RERUN),
  TRICKLE("trickle", Load.TRICKLE),
  UNDO("undo", Load.INITIAL),
  TOUCHED("touched", Load.DAILY),
  HISTORY("history", Load.HISTORY),
  LATE("late", Load.HISTORY),
  HISTORY_ROLES("history, roles", Load.HISTORY),
  LANDED("landed", Load.HISTORY),
  LATE_ROLES("late, roles", Load.HISTORY),
  CATCH_UP("catch-up", Load.HISTORY),
  FEED_CATCH_UP("catch-up of a change feed", Load.HISTORY);

  private final String label;
  private final Load baseline;

  Scenario(String label, Load baseline) {
    this.label = label;
    this.baseline = baseline;
  }

  String label() {
    return label;
  }

  /**
   * The textbook's load that it is held against: for undo in rows alone, for late in time alone.
   */
  Load baseline() {
    return baseline;
  }

  /** The scenario whose result it starts from; none for a new dimension. */
  Optional<Scenario> startsFrom() {
    return switch (this) {
      case INITIAL, HISTORY, HISTORY_ROLES, CATCH_UP, FEED_CATCH_UP -> Optional.empty();
      case DAILY, TOUCHED -> Optional.of(INITIAL);
      case RERUN, TRICKLE, UNDO -> Optional.of(DAILY);
      case LATE -> Optional.of(HISTORY);
      case LANDED, LATE_ROLES -> Optional.of(HISTORY_ROLES);
    };
  }

  boolean isRepeat() {
    return this == RERUN || this == LANDED;
  }

  boolean needsEffectiveAt() {
    return this == TOUCHED || baseline == Load.HISTORY;
  }

  /** Its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
