package org.pgscd.engine.definition;

/**
 * What a dimension's observations say about time.
 *
 * @param timedDeletions whether a deletion says when its key ended, apart from its own time
 * @param renews whether on_same_time is new_version, or has been
 */
public record TimeRules(Reading reading, boolean timedDeletions, boolean renews) {

  public static TimeRules of(Options options, boolean timedDeletions, boolean hasRenewed) {
    return new TimeRules(
        options.reading(),
        timedDeletions,
        hasRenewed || options.onSameTime() == OnSameTime.NEW_VERSION);
  }

  public boolean sequenced() {
    return !reading.sequence().isEmpty() && !reading.landed();
  }

  /** Whether the sequence, and not the time, puts a key's observations in order. */
  public boolean ordersByPosition() {
    return reading.dated() && sequenced();
  }

  /**
   * Whether there can be turns: rows that end, reopen or renew a key with no later time, and so
   * take effect when they were seen.
   */
  public boolean turns() {
    return reading.dated()
        && !reading.wholeHistory()
        && !reading.landed()
        && (renews || (!sequenced() && (reading.deleted() != null || reading.fullExtract())));
  }
}
