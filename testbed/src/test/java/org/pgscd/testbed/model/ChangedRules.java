package org.pgscd.testbed.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the keys that release 3 has observed by rules of its own, which the model does not know.
 */
final class ChangedRules {
  private final Map<List<Long>, Row> seen = new HashMap<>();
  private final Map<Integer, Long> latest = new HashMap<>();

  /** Release 3 did not keep when a row was seen, which counts once a deletion comes before it. */
  boolean applyAfterUpgrade(Setup setup, int key, List<Row> rows) {
    return setup.keepsEachLoad()
        && setup.order() == Setup.Order.LOAD_POSITION
        && rows.stream()
            .anyMatch(
                row -> !row.live() && seen.containsKey(List.of((long) key, Ties.time(setup, row))));
  }

  /** Whether they bear on a key's rows in one run. */
  boolean applyTo(Setup setup, int key, long runTime, List<Row> rows) {
    // Release 3 kept only the last of such changes.
    boolean applies = setup.sequenced() && !setup.dated() && rows.stream().distinct().count() > 1;
    for (Row row : rows) {
      long time = setup.dated() ? Ties.time(setup, row) : runTime;
      Row rival = seen.put(List.of((long) key, setup.sequenced() ? row.loaded() : time), row);
      applies |= rival != null && !rival.equals(row);
      applies |= row.ended() != null && row.ended() != time;
      applies |=
          setup.dated()
              && setup.closes()
              && (time <= latest.getOrDefault(key, Long.MIN_VALUE) || time >= runTime);
      latest.merge(key, time, Math::max);
    }
    if (rows.isEmpty() && setup.closes()) {
      applies = setup.dated() && latest.containsKey(key);
    }
    return applies;
  }
}
