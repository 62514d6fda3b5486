package org.pgscd.engine.plan.source;

import java.util.List;
import org.pgscd.engine.plan.history.KeyHistories;
import org.pgscd.engine.sql.Step;

/**
 * The new observations of a run.
 *
 * @param steps what must run before the queries can
 * @param placed a query for those that have a place in history
 * @param unplaced a query for those that are only journaled, or nothing
 */
public record Observations(List<Step> steps, Object placed, Object unplaced) {
  /** Observations that steps have added to the keys' histories. */
  static Observations addedBy(List<Step> steps, KeyHistories histories, Object unplaced) {
    return new Observations(steps, histories.arrived(), unplaced);
  }
}
