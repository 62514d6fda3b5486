package org.pgscd.testbed.model;

import java.util.List;
import java.util.Set;

/**
 * What one run says of one key.
 *
 * @param scopes those that the run's source has; a source with none has the one scope null
 * @param observes false if the key's rows were rejected, so that the run says nothing of it
 */
record Load(long run, long time, List<Row> rows, Set<Integer> scopes, boolean observes) {
  Load erased() {
    return with(rows.stream().map(Row::erased).toList(), observes);
  }

  Load with(List<Row> fewer, boolean stillObserves) {
    return new Load(run, time, fewer, scopes, stillObserves);
  }
}
