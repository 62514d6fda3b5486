package org.pgscd.testbed.model;

import java.util.List;

/**
 * A call of scd.correct.
 *
 * @param period the version that it reaches, with the wrong value
 * @param keyTime the key's latest time then, after which a dated row is news
 * @param adoptedUntil the latest time among the observations that had been adopted then
 * @param outdated whether the key was adopted since, from rows that show what their owner wants
 */
record Correction(
    long run,
    Column column,
    int value,
    Version period,
    long keyTime,
    long adoptedUntil,
    boolean outdated) {
  Correction afterAdoption() {
    return new Correction(run, column, value, period, keyTime, adoptedUntil, true);
  }

  boolean reaches(Setup setup, Observation seen, long effect, List<Observation> all) {
    return period.covers(effect)
        && !(outdated && seen.run() == Observation.NO_RUN)
        && (seen.values().states(column) ? !statesAnother(seen) : seen.run() < run)
        && (setup.dated() ? seen.time() <= keyTime : seen.run() < run || lasts(seen, all));
  }

  private boolean lasts(Observation seen, List<Observation> all) {
    long since =
        all.stream()
            .filter(each -> each.run() < run && each.run() != Observation.NO_RUN)
            .mapToLong(Observation::time)
            .reduce(adoptedUntil, Math::max);
    return all.stream()
        .filter(each -> each.run() > run && each.time() >= since && each.time() <= seen.time())
        .filter(each -> !confirmsAdopted(each, all))
        .noneMatch(this::statesAnother);
  }

  /** Such an extract has values that the source did not state. */
  private static boolean confirmsAdopted(Observation seen, List<Observation> all) {
    return seen.kind() == Observation.Kind.CONFIRMATION
        && all.stream()
            .anyMatch(each -> each.kind() == Observation.Kind.ADOPTED && each.saysTheSameAs(seen));
  }

  private boolean statesAnother(Observation seen) {
    return seen.live() && seen.values().contradicts(period.values(), List.of(column));
  }
}
