package org.pgscd.engine.definition;

/**
 * What a source's rows say about time. Only the classes for the kinds of source, and the ledger's
 * format, ask this.
 *
 * @param closes whether the source is a full extract, of the whole dimension or of some scopes
 * @param inherits whether a row may leave values unstated
 * @param ordered whether loaded_at or sequence is kept with each observation
 */
public record SourceKind(
    Timing timing, boolean closes, boolean scoped, boolean inherits, boolean ordered) {

  /** When a row takes effect. */
  public enum Timing implements Keyword {
    /** At the run's time. */
    RUN("run"),
    /** At the run's time, unless the key has had a later position. */
    RUN_IN_SEQUENCE("run_in_sequence"),
    /** At the run's time, but a deletion at the time that it gives. */
    RUN_OR_DELETED_AT("run_or_deleted_at"),
    /** At effective_at. */
    STATED("stated"),
    /** At the greatest effective_at so far in the sequence. */
    STATED_IN_SEQUENCE("stated_in_sequence"),
    /** At effective_at, but a deletion at the time that it gives. */
    STATED_OR_DELETED_AT("stated_or_deleted_at"),
    /** At effective_at, but a soft delete and its undoing at the run's time. */
    SOFT_AT_RUN("soft_at_run"),
    /** At effective_at, but a soft delete and its undoing at loaded_at. */
    SOFT_AT_LOAD("soft_at_load");

    private final String word;

    Timing(String word) {
      this.word = word;
    }

    @Override
    public String word() {
      return word;
    }
  }

  static SourceKind of(Timing timing, Reading reading) {
    return new SourceKind(
        timing,
        reading.onMissing() == Reading.OnMissing.CLOSE,
        !reading.missingWithin().isEmpty(),
        !reading.unchanged().isEmpty(),
        !reading.sequence().isEmpty()
            || (reading.loadedAt() != null && reading.effectiveAt() != null));
  }

  /** Whether rows carry their own time. */
  public boolean dated() {
    return timing != Timing.RUN
        && timing != Timing.RUN_IN_SEQUENCE
        && timing != Timing.RUN_OR_DELETED_AT;
  }

  public boolean sequenced() {
    return timing == Timing.RUN_IN_SEQUENCE || timing == Timing.STATED_IN_SEQUENCE;
  }

  public boolean softDeletes() {
    return timing == Timing.SOFT_AT_RUN || timing == Timing.SOFT_AT_LOAD;
  }

  /** Whether a deletion has a time of its own, where the other rows take the run's. */
  public boolean endsBeforeRun() {
    return timing == Timing.RUN_OR_DELETED_AT;
  }

  /** Whether a row that is loaded again after the time of its deletion reopens its key. */
  public boolean undeletes() {
    return timing == Timing.STATED_OR_DELETED_AT && ordered;
  }

  /** Whether each run confirms all that it does not change, so that only changes are kept. */
  public boolean restates() {
    return closes && !dated();
  }

  /** Whether a deletion and a live row of one time are both kept. */
  public boolean pairsDeletions() {
    return softDeletes() || timing == Timing.STATED_OR_DELETED_AT;
  }

  /** Whether each load of a row is kept, and not just the last. */
  public boolean keepsEachLoad() {
    return timing == Timing.SOFT_AT_LOAD || undeletes() || (inherits && ordered && !sequenced());
  }
}
