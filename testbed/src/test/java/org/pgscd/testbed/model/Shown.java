package org.pgscd.testbed.model;

import java.util.List;

/**
 * The observations of a key that have a row. One that moves takes its row along, and one that is
 * corrected leaves it to its successor.
 */
record Shown(Setup setup, List<Seen> observations) {
  static Shown of(Setup setup, List<Seen> standing) {
    return new Shown(setup, standing.stream().filter(seen -> seen.row().live()).toList());
  }

  boolean has(Seen seen) {
    return observations.stream()
        .anyMatch(shown -> wasSentAs(shown, seen) || isInPlaceOf(shown, seen));
  }

  private boolean wasSentAs(Seen shown, Seen seen) {
    return setup.dated() && shown.asSent().equals(seen.asSent()) && shown.how() == seen.how();
  }

  private boolean isInPlaceOf(Seen shown, Seen seen) {
    return setup.cut(shown.at()) == setup.cut(seen.at());
  }
}
