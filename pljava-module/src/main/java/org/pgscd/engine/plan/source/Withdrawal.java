package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.Template;
import org.pgscd.engine.sql.WorkTable;

/** How an undo takes one run's observations out of their keys' histories. */
public interface Withdrawal {
  /** A query for the keys that the run touched. */
  Template keys();

  /**
   * Withdraws the observations of those keys, and gives those that compete again.
   *
   * @param losers a work table with the columns of {@link JournalQueries#loser}, to be filled with
   *     the journal's records that are judged anew
   */
  Observations withdraw(WorkTable keys, WorkTable losers);

  /** Tells the caller what outlasts the undo, once the histories hold what competes again. */
  default List<Step> warnings() {
    return List.of();
  }
}
