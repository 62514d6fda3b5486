package org.pgscd.engine.plan.history;

import java.util.Optional;
import java.util.function.Consumer;
import org.pgscd.engine.sql.Pipeline;

/** What the rules of history need to know of a kind of source. */
public interface TimeRules {
  /** Adds the stages that give each observation its _at, and that say which are _excluded. */
  void place(Pipeline timeline);

  /** The same for new rows that are later than all that is stored. Most need no stage. */
  default void placeLaterRows(Pipeline timeline) {}

  /** The stages, if any, that move deletions once every value is known. */
  default Optional<Consumer<Pipeline>> endings() {
    return Optional.empty();
  }

  /** The order of observations that take effect at one time. The last one stands. */
  String strongestLast();

  /** Which observations are lost for good if a stronger one takes effect at their time. */
  String replaceable();

  /** Whether several changes of a key may take effect at one time. */
  default boolean sharesTimes() {
    return false;
  }

  /** Whether a later run can move an observation to another time. */
  boolean movesObservations();

  /** Whether an equal version at another time is the same one, and so takes its row along. */
  default boolean redatesVersions() {
    return false;
  }

  /** Whether a row turns between live and deleted at the times of the runs that bring it. */
  default boolean turnsAtRunTime() {
    return false;
  }

  /** Whether a key that comes back with an old time is stored as "reopened", at the run's time. */
  default boolean recordsReturns() {
    return false;
  }

  /** Whether a deletion can end a key that has returned, through an absence at the run's time. */
  default boolean endsReturnedKeys() {
    return false;
  }

  /** Whether a row that repeats the one before it is not stored. */
  default boolean storesOnlyChanges() {
    return false;
  }

  /** Whether an undo finds a run's observations by their time, and not by the run's number. */
  default boolean findsRunsByTime() {
    return false;
  }

  /** Whether a new observation s is the stored one l, given that their values are equal. */
  String isSameObservation();

  /** Whether their values must be equal for that. */
  default boolean comparesValues() {
    return true;
  }

  /** The columns by which a losing row is known when it comes again, or none if it cannot. */
  String identityOfLosers();

  /** Whether a new observation s corrects the stored one o that has its time. */
  default String corrects() {
    return "true";
  }

  /** How much of its key's history a new row can affect. */
  Reach reach();

  /** See {@link PartialHistories}. */
  enum Reach {
    /** The observations next to it. */
    NEIGHBOURS,
    /** All that come later. */
    LATER_TIMES,
    /** All that come later, in time or in the source's sequence. */
    LATER_POSITIONS,
    EVERYTHING
  }
}
