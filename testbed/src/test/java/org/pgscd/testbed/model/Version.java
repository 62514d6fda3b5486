package org.pgscd.testbed.model;

import java.util.List;

/**
 * What the rules say that one row of the dimension is.
 *
 * @param end null while it is open
 */
record Version(long start, Long end, boolean endsInDeletion, List<Integer> values) {
  Version erased() {
    return new Version(
        start, end, endsInDeletion, new Row(0, start, null, values, null).erased().values());
  }
}
