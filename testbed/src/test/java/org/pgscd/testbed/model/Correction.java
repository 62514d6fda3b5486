package org.pgscd.testbed.model;

import java.util.List;

/**
 * A call of scd.correct.
 *
 * @param period the version that it reaches, with the wrong value
 * @param keyTime the key's latest time then, after which a dated row is news
 * @param outdated whether the key was adopted since, from rows that show what their owner wants
 */
record Correction(
    long run, Column column, int value, Version period, long keyTime, boolean outdated) {
  Correction afterAdoption() {
    return new Correction(run, column, value, period, keyTime, true);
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
            .filter(each -> each.run() < run)
            .mapToLong(Observation::time)
            .max()
            .orElse(Long.MIN_VALUE);
    return all.stream()
        .filter(each -> each.run() > run && each.time() >= since && each.time() <= seen.time())
        .noneMatch(this::statesAnother);
  }

  private boolean statesAnother(Observation seen) {
    return seen.live() && seen.values().contradicts(period.values(), List.of(column));
  }
}
