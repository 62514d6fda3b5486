package org.pgscd.testbed.model;

import java.util.Objects;

/**
 * What one run learned about a key.
 *
 * @param loaded its loaded_at or position, where that orders observations
 * @param values as the source stated them, or null for a deletion
 * @param ended the time in deleted
 * @param scope the scope to which a deletion is confined, or null
 */
record Observation(
    long run,
    long time,
    Long loaded,
    long seen,
    Values values,
    Long ended,
    Integer scope,
    Kind kind) {

  /** The run of adopted observations, which no undo takes out. */
  static final long NO_RUN = 0;

  enum Kind {
    PLAIN,
    /** Takes effect when it was seen, if the one before it has its time. */
    NEW_VERSION,
    /** An extract that would be a repeat. */
    CONFIRMATION,
    ADOPTED
  }

  static Observation adopted(long time, Long loaded, Values values) {
    return new Observation(NO_RUN, time, loaded, time, values, null, null, Kind.ADOPTED);
  }

  boolean live() {
    return values != null;
  }

  long rank() {
    return loaded == null ? Long.MIN_VALUE : loaded;
  }

  boolean saysTheSameAs(Observation other) {
    return Objects.equals(values, other.values) && Objects.equals(ended, other.ended);
  }

  boolean isAt(Observation other) {
    return time == other.time && rank() == other.rank();
  }

  Observation with(Values others) {
    return new Observation(run, time, loaded, seen, others, ended, scope, kind);
  }

  Observation as(Kind other) {
    return new Observation(run, time, loaded, seen, values, ended, scope, other);
  }

  Observation at(long otherTime, long otherSeen) {
    return new Observation(run, otherTime, loaded, otherSeen, values, ended, scope, kind);
  }

  Observation confirming(Observation other) {
    return new Observation(
        run,
        time,
        loaded,
        seen,
        other.values,
        other.ended,
        other.live() ? null : scope,
        Kind.CONFIRMATION);
  }
}
