package org.pgscd.engine.definition;

/**
 * Refuses the options that make no sense for a source that holds its own history, or for any other.
 */
final class WholeHistoryOptions {
  private WholeHistoryOptions() {}

  static void check(Reading reading, Limits limits, boolean history) {
    if (reading.effectiveUntil() != null && reading.effectiveThrough() != null) {
      throw Refusal.badOption(
          "effective_until and effective_through would both end a row",
          "Name the first moment at which it is no longer true in effective_until, or its last day in effective_through.");
    }
    if (!reading.wholeHistory()) {
      if (reading.end() != null) {
        throw Refusal.badOption(
            "effective_until and effective_through need on_missing => 'withdraw'",
            "Only a source that holds its whole history can move an end, or take it back.");
      }
      return;
    }
    if (!reading.dated()) {
      throw Refusal.badOption(
          "on_missing => 'withdraw' needs effective_at",
          "Name the column that says when each row became true.");
    }
    refuse(
        !history,
        "type 1",
        "A type 1 dimension has no history. For a full extract, use on_missing => 'close'.");
    refuse(
        reading.incrementalBy() != null,
        "incremental_by",
        "Every row must be read, to see which are gone.");
    refuse(
        !reading.sequence().isEmpty(), "sequence", "A history is ordered by effective_at alone.");
    refuse(reading.landed(), "captured_at", "A history has no last word.");
    refuse(reading.loadedAt() != null, "loaded_at", "Keep each row's last load in a staging view.");
    refuse(
        !reading.unchanged().isEmpty(),
        "unchanged",
        "Each row of a history states all of its values.");
    refuse(limits.retain() != null, "retain", "The next merge would store again what it forgot.");
    refuse(
        reading.deleted() != null && reading.end() != null,
        "both deleted and an end",
        "A gap between periods is a deletion.");
  }

  private static void refuse(boolean applies, String option, String hint) {
    if (applies) {
      throw Refusal.badOption("on_missing => 'withdraw' cannot be combined with " + option, hint);
    }
  }
}
