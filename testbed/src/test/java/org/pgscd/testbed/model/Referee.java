package org.pgscd.testbed.model;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.pgscd.testbed.Client;

/** Sets the table against the model after each step of a trial. */
final class Referee {
  private final Story story;
  private final List<KeyHistory> keys;
  private final List<String> differences = new ArrayList<>();
  private List<Subject.Stored> rows = List.of();
  private boolean onOldRelease;

  Referee(Story story, List<KeyHistory> keys, boolean onOldRelease) {
    this.story = story;
    this.keys = keys;
    this.onOldRelease = onOldRelease;
  }

  void checkUpgrade(Subject subject) throws SQLException {
    onOldRelease = false;
    if (!Set.copyOf(subject.rows()).equals(Set.copyOf(rows))) {
      throw story.failure(null, "the upgrade changed rows", null);
    }
    check(subject, false);
  }

  WriteCheck check(Subject subject, boolean mayDelete) throws SQLException {
    WriteCheck writes = new WriteCheck(subject.setup(), story, rows, subject.rows());
    rows = writes.after();
    Map<Integer, List<Subject.Stored>> byKey =
        rows.stream().collect(Collectors.groupingBy(Subject.Stored::key));
    Map<Integer, String> problems = subject.problems();
    for (int key = 0; key < keys.size(); key++) {
      KeyHistory history = keys.get(key);
      List<Version> expected = history.rows().stream().map(subject::shown).toList();
      List<Subject.Stored> own = byKey.getOrDefault(key, List.of());
      List<Version> actual =
          own.stream().filter(row -> !row.retired()).map(Subject.Stored::version).toList();
      if (!actual.equals(expected)) {
        disagree(key, "\n  expected " + expected + "\n  actual   " + actual);
      } else if (problems.containsKey(key) != history.edited()) {
        disagree(key, "validate reports " + problems.getOrDefault(key, "nothing"));
      }
    }
    writes.surrogatesStay(mayDelete, key -> keys.get(key).inferred());
    return writes;
  }

  void checkRejects(Client client, Subject.Counts counts, int[] expected) throws SQLException {
    List<String> rejects =
        counts.rejected() == 0
            ? List.of()
            : client.run(
                "SELECT source_row ->> 'k', reason FROM scd.reject WHERE run_id = " + counts.run());
    Map<Integer, List<String>> byKey =
        rejects.stream()
            .collect(Collectors.groupingBy(row -> Integer.valueOf(row.split(" ", 2)[0])));
    for (int key = 0; key < keys.size(); key++) {
      List<String> own = byKey.getOrDefault(key, List.of());
      if (own.size() != expected[key]) {
        disagree(key, "expected " + expected[key] + " bad rows, found " + own);
      }
    }
    if (rejects.size() != counts.rejected()) {
      throw story.failure(null, counts + " has " + rejects.size() + " rows in scd.reject", null);
    }
  }

  /** Where an older release differs from the model, the key is not followed further. */
  private void disagree(int key, String problem) {
    if (!keys.get(key).predictable()) {
      return;
    } else if (!onOldRelease) {
      throw story.failure(key, problem, null);
    }
    keys.get(key).giveUp();
    differences.add(story.failure(key, problem, null).getMessage());
  }

  /** How the older release differed, once for each such key. */
  List<String> differences() {
    return differences;
  }
}
