package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Rules 5 and 6: what a merge did to the rows, against what it says and what the model says. */
record WriteCheck(
    Setup setup, List<Expected> keys, List<Subject.Stored> before, List<Subject.Stored> after) {
  void run(Subject.Counts counts, boolean startsAreComparable) {
    assertThat(counts.inserted())
        .as("rows inserted under %s", setup)
        .isEqualTo(after.size() - before.size());
    if (!setup.surrogate()) {
      return;
    }
    Map<String, Subject.Stored> bySurrogate =
        after.stream().collect(Collectors.toMap(Subject.Stored::surrogate, row -> row));
    Map<String, String> holders =
        after.stream()
            .filter(row -> !row.retired())
            .collect(Collectors.toMap(WriteCheck::identity, Subject.Stored::surrogate));
    int changed = 0;
    for (Subject.Stored old : before) {
      Subject.Stored now = bySurrogate.get(old.surrogate());
      assertThat(now)
          .as("%s under %s", old, setup)
          .isNotNull()
          .extracting(Subject.Stored::key)
          .isEqualTo(old.key());
      changed += now.whole().equals(old.whole()) ? 0 : 1;
      if (!old.retired()
          && !setup.hasMin()
          && !keys.get(old.key()).history().isInferred()
          && startsAreComparable) {
        assertThat(holders.getOrDefault(identity(old), old.surrogate()))
            .as("row of %s under %s after\n%s", old, setup, keys.get(old.key()))
            .isEqualTo(old.surrogate());
      }
    }
    assertThat(counts.updated()).as("rows updated under %s", setup).isEqualTo(changed);
  }

  /** A version's key, start and tracked values. */
  private static String identity(Subject.Stored row) {
    String[] cells = row.text().split(" ", -1);
    return String.join(" ", String.valueOf(row.key()), cells[0], cells[2], cells[3]);
  }

  /**
   * The model has versions and not rows, so it bounds the counts: a retired row may be used again.
   */
  void compareWithModel(Subject.Counts counts, List<List<Version>> was) {
    int ended = 0;
    int mayHaveEnded = 0;
    int added = 0;
    int touched = 0;
    for (int key = 0; key < keys.size(); key++) {
      List<Version> now = keys.get(key).versions();
      boolean member = keys.get(key).history().isInferred();
      ended += isOpen(was.get(key)) && !isOpen(now) ? 1 : 0;
      mayHaveEnded += (!isOpen(now) && !now.equals(was.get(key))) || member ? 1 : 0;
      // In type 1, an abolished row looks like an ended one.
      added +=
          member || !(setup.history() || isOpen(now))
              ? 0
              : Math.max(0, now.size() - was.get(key).size());
      touched += now.equals(was.get(key)) && !member ? 0 : now.size() + was.get(key).size();
    }
    assertThat(counts.deleted()).as("keys ended under %s", setup).isBetween(ended, mayHaveEnded);
    assertThat(counts.inserted() + counts.updated())
        .as("rows written under %s", setup)
        .isBetween(added, touched);
  }

  private static boolean isOpen(List<Version> versions) {
    return !versions.isEmpty() && versions.get(versions.size() - 1).end() == null;
  }
}
