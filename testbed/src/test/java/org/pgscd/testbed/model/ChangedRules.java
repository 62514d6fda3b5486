package org.pgscd.testbed.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the keys that release 3 has observed by rules of its own, which the model does not know.
 */
final class ChangedRules {
  private final Map<List<Long>, Row> seen = new HashMap<>();
  private final Map<List<Long>, Boolean> present = new HashMap<>();
  private final Map<Integer, Long> latest = new HashMap<>();

  /** Whether they bear on a key's rows in one run. */
  boolean applyTo(Setup setup, int key, long runTime, List<Row> rows) {
    boolean applies = keptOnlyTheLast(setup) && rows.stream().distinct().count() > 1;
    for (Row row : rows) {
      long time = setup.dated() ? Ties.time(setup, row) : runTime;
      Row rival = seen.put(List.of((long) key, setup.sequenced() ? row.loaded() : time), row);
      applies |= rival != null && !rival.equals(row);
      applies |= row.ended() != null && (row.ended() != time || setup.restates());
      // Such a deletion came first among its time's loads, and is now loaded at the run's time.
      applies |= !row.live() && row.loaded() == null && setup.order() == Setup.Order.LOAD_TIME;
      applies |=
          setup.dated()
              && setup.closes()
              && (time <= latest.getOrDefault(key, Long.MIN_VALUE) || time >= runTime);
      latest.merge(key, time, Math::max);
    }
    if (setup.restates()) {
      // Release 3 did not record a retry that only put back what the extract before had said.
      Boolean had = present.put(List.of((long) key, runTime), !rows.isEmpty());
      applies |= had != null && had == rows.isEmpty();
    } else if (rows.isEmpty() && setup.closes()) {
      applies = setup.dated() && latest.containsKey(key);
    }
    return applies;
  }

  /** Whether release 3 dropped a key's earlier rows of one run, as its manual says. */
  private static boolean keptOnlyTheLast(Setup setup) {
    boolean cannotDelete = setup.deletes() == Setup.Deletes.NONE && !setup.closes();
    return (setup.sequenced() && !setup.dated()) || (!setup.history() && cannotDelete);
  }
}
