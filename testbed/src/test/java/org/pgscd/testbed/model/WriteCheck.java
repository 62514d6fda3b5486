package org.pgscd.testbed.model;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/** What a step did to the rows, against what it says and what must stay. */
record WriteCheck(
    Setup setup, Story story, List<Subject.Stored> before, List<Subject.Stored> after) {
  /**
   * No row goes, and a version that is still there has the row that it had. A placeholder may look
   * like any version.
   */
  void surrogatesStay(boolean mayDelete, IntPredicate inferred) {
    if (!setup.surrogate()) {
      return;
    }
    Map<String, Subject.Stored> now = bySurrogate();
    Map<List<Object>, String> holders = new HashMap<>();
    after.stream()
        .filter(row -> !row.retired() && !inferred.test(row.key()))
        .forEach(row -> holders.put(identity(row), row.surrogate()));
    for (Subject.Stored old : before) {
      Subject.Stored same = now.get(old.surrogate());
      if (same == null ? !mayDelete : same.key() != old.key()) {
        throw story.failure(old.key(), "the row of " + old.version() + " has gone", null);
      }
      // A first version's start says nothing about it where min_valid_from sets that.
      if (!old.retired()
          && old.version().start() != Times.MIN_VALID_FROM
          && !holders.getOrDefault(identity(old), old.surrogate()).equals(old.surrogate())) {
        throw story.failure(old.key(), old.version() + " has another surrogate key", null);
      }
    }
  }

  void countsHold(Subject.Counts counts) {
    require("inserted", counts.inserted(), after.size() - before.size());
    if (setup.surrogate()) {
      Map<String, Subject.Stored> now = bySurrogate();
      require(
          "updated",
          counts.updated(),
          before.stream()
              .filter(old -> !old.whole().equals(now.get(old.surrogate()).whole()))
              .count());
    }
    Set<Integer> ended = open(before);
    ended.removeAll(open(after));
    // The manual leaves open whether a key counts that one run both opens and ends.
    Set<Subject.Stored> old = new HashSet<>(before);
    Set<Integer> writtenAndClosed =
        after.stream()
            .filter(row -> !old.contains(row))
            .map(Subject.Stored::key)
            .collect(Collectors.toSet());
    writtenAndClosed.removeAll(open(after));
    if (counts.deleted() < ended.size() || counts.deleted() > writtenAndClosed.size()) {
      require("deleted", counts.deleted(), ended.size());
    }
  }

  private void require(String name, long said, long found) {
    if (said != found) {
      throw story.failure(
          null, "the run says %s %s, and the table %s".formatted(name, said, found), null);
    }
  }

  private Map<String, Subject.Stored> bySurrogate() {
    return after.stream().collect(Collectors.toMap(Subject.Stored::surrogate, row -> row));
  }

  private static Set<Integer> open(List<Subject.Stored> rows) {
    return rows.stream()
        .filter(row -> row.version().open())
        .map(Subject.Stored::key)
        .collect(Collectors.toSet());
  }

  private List<Object> identity(Subject.Stored row) {
    return List.of(
        row.key(), row.version().start(), row.version().values().only(setup.columns(Role.TRACK)));
  }
}
