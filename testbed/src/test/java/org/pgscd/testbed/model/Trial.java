package org.pgscd.testbed.model;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pgscd.testbed.Client;

/** Feeds one dimension random runs, and checks it against the model after each. */
final class Trial {
  private final Client client;
  private final Random random;
  private final Setup setup;
  private final Subject subject;
  private final Loads loads;
  private final List<History> histories;
  private final Map<Integer, List<String>> log = new HashMap<>();
  private boolean hasNewColumn;

  Trial(Client client, long seed, int keys) {
    this.client = client;
    random = new Random(seed);
    setup = Setup.random(random);
    subject = new Subject(client, setup);
    loads = new Loads(setup, random, keys);
    histories = Stream.generate(() -> new History(setup)).limit(keys).toList();
  }

  void run() throws SQLException {
    subject.create();
    int eventAt = 1 + random.nextInt(3);
    for (int run = 0; run < 6; run++) {
      if (run == eventAt) {
        happen();
      }
      merge(loads.nextRows(), loads.nextRunTime(run != eventAt));
    }
    if (setup.history()) {
      checkFacts();
      checkPruning();
    }
  }

  private void happen() throws SQLException {
    log.values().forEach(lines -> lines.add(setup.event().name()));
    switch (setup.event()) {
      case NOTHING -> {}
      case RESUMPTION -> {
        client.run("SELECT scd.undefine('dim')");
        subject.define(false);
      }
      case ADOPTION -> {
        client.run("SELECT scd.undefine('dim', purge => true)");
        subject.define(false);
        // The table's times may lie ahead of the trial's runs, which would then be backfills.
        for (int skipped = 0; skipped < 14; skipped++) {
          loads.nextRunTime(false);
        }
        histories.forEach(History::adopt);
      }
      case NEW_COLUMN -> {
        client.run("ALTER TABLE stg ADD x int");
        hasNewColumn = true;
        subject.define(true);
        loads.addColumn();
        histories.forEach(History::addColumn);
      }
      case INFERRED_MEMBERS -> inferMembers();
    }
  }

  private void inferMembers() throws SQLException {
    for (int key = 0; key < histories.size(); key++) {
      if (!log.containsKey(key)) {
        long time = loads.randomTime();
        client.run("INSERT INTO fact VALUES (" + key + ", 'k', " + Subject.time(time) + ")");
        histories.get(key).infer(time);
      }
    }
    client.run(
        "SELECT scd.assign_keys('dim', 'fact', '" + setup.key() + "', 'at', 'sk', infer => true)");
    assertThat(client.run("SELECT k FROM fact WHERE sk IS NULL")).isEmpty();
  }

  private void merge(List<Row> rows, long runTime) throws SQLException {
    Map<Integer, List<Row>> byKey = rows.stream().collect(Collectors.groupingBy(Row::key));
    List<String> stale = new ArrayList<>();
    for (int key = 0; key < histories.size(); key++) {
      int rejected = histories.get(key).observe(byKey.getOrDefault(key, List.of()), runTime);
      stale.addAll(Collections.nCopies(rejected, String.valueOf(key)));
      histories.get(key).merged();
      if (byKey.containsKey(key) || log.containsKey(key)) {
        log.computeIfAbsent(key, unused -> new ArrayList<>())
            .add("run " + runTime + ": " + byKey.get(key));
      }
    }
    subject.stage(rows, hasNewColumn);
    List<Subject.Stored> before = subject.rows();
    List<Integer> predicted = random.nextInt(4) == 0 ? subject.merge(runTime, true) : null;
    List<Integer> counts = subject.merge(runTime, false);
    List<Subject.Stored> after = subject.rows();

    checkVersions(after);
    checkRows(before, after, counts);
    checkRejects(stale, counts.get(3));
    assertThat(requireNonNullElse(predicted, counts))
        .as("dry run under %s", setup)
        .isEqualTo(counts);
    assertThat(client.run("SELECT * FROM scd.validate('dim')"))
        .as("problems under %s", setup)
        .isEmpty();
    if (random.nextInt(4) == 0
        && !(setup.dated() && (setup.closes() || setup.softDeletes(Setup.Loaded.NONE)))) {
      assertThat(subject.merge(runTime, false)).as("a repeat under %s", setup).containsOnly(0);
    }
  }

  private void checkRejects(List<String> stale, int count) throws SQLException {
    List<String> rejected =
        client.run(
            "SELECT source_row ->> 'k' FROM scd.reject WHERE run_id = (SELECT max(run_id) FROM scd.run)");
    for (int key : log.keySet()) {
      assertThat(Collections.frequency(rejected, String.valueOf(key)))
          .as(
              "stale rows of key %s under %s after\n%s",
              key, setup, String.join("\n", log.get(key)))
          .isEqualTo(Collections.frequency(stale, String.valueOf(key)));
    }
    assertThat(count).as("stale rows under %s", setup).isEqualTo(stale.size());
  }

  /** Rules 1 to 4, 8 and 9. */
  private void checkVersions(List<Subject.Stored> rows) {
    Map<Integer, List<Subject.Stored>> byKey =
        rows.stream()
            .filter(row -> !row.retired())
            .collect(Collectors.groupingBy(Subject.Stored::key));
    for (int key = 0; key < histories.size(); key++) {
      List<String> expected =
          histories.get(key).versions().stream().map(subject::text).map(this::comparable).toList();
      List<String> actual =
          byKey.getOrDefault(key, List.of()).stream()
              .map(Subject.Stored::text)
              .map(this::comparable)
              .toList();
      // A row is never deleted, and here nothing says that it is retired but that it has ended.
      boolean leftOver =
          expected.isEmpty()
              && actual.size() == 1
              && !setup.history()
              && actual.get(0).startsWith("0 1 ");
      boolean abolishedMember =
          histories.get(key).isInferred()
              && actual.isEmpty()
              && rows.stream().map(Subject.Stored::key).toList().contains(key);
      if (!leftOver && !abolishedMember) {
        assertThat(actual)
            .as(
                "key %s under %s after\n%s",
                key, setup, String.join("\n", log.getOrDefault(key, List.of())))
            .isEqualTo(expected);
      }
    }
  }

  private String comparable(String version) {
    String[] cells = version.split(" ", -1);
    if (!setup.knowsFirstValues()) {
      Arrays.fill(cells, 6, 8, "?");
    }
    return String.join(" ", cells);
  }

  /** Rules 5 and 6. */
  private void checkRows(
      List<Subject.Stored> before, List<Subject.Stored> after, List<Integer> counts) {
    Map<String, Subject.Stored> bySurrogate =
        after.stream().collect(Collectors.toMap(Subject.Stored::surrogate, row -> row));
    Map<String, String> holders =
        after.stream()
            .filter(row -> !row.retired())
            .collect(Collectors.toMap(Trial::identity, Subject.Stored::surrogate));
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
          && !histories.get(old.key()).isInferred()
          && !hasNewColumn) {
        assertThat(holders.getOrDefault(identity(old), old.surrogate()))
            .as("row of %s under %s after\n%s", old, setup, log.get(old.key()))
            .isEqualTo(old.surrogate());
      }
    }
    assertThat(counts.subList(0, 2))
        .as("rows written under %s", setup)
        .containsExactly(after.size() - before.size(), changed);
  }

  /** A version's key, start and tracked values. */
  private static String identity(Subject.Stored row) {
    String[] cells = row.text().split(" ", -1);
    return String.join(" ", String.valueOf(row.key()), cells[0], cells[2], cells[3]);
  }

  private void checkFacts() throws SQLException {
    client.run(
        "DELETE FROM fact; INSERT INTO fact SELECT k, 'k', %s + hour * interval '1 hour' FROM generate_series(0, %s) k, generate_series(0, 100, 7) hour"
            .formatted(Subject.time(0), histories.size() - 1));
    String assign = "SELECT scd.assign_keys('dim', 'fact', '" + setup.key() + "', 'at', 'sk')";
    client.run(assign);
    Set<Integer> present =
        subject.rows().stream()
            .filter(row -> !row.retired())
            .map(Subject.Stored::key)
            .collect(Collectors.toSet());
    List<String> expected = new ArrayList<>();
    for (int key = 0; key < histories.size(); key++) {
      for (Version version :
          present.contains(key) ? histories.get(key).versions() : List.<Version>of()) {
        for (long time = 0; time <= 100 * Setup.HOUR; time += 7 * Setup.HOUR) {
          if (version.start() <= time && (version.end() == null || time < version.end())) {
            expected.add(key + " | " + version.start());
          }
        }
      }
    }
    assertThat(
            client.run(
                "SELECT dim.k, "
                    + subject.micros("vf")
                    + " FROM fact JOIN dim USING (sk) ORDER BY fact.k, at"))
        .as("facts under %s", setup)
        .isEqualTo(expected);
    assertThat(client.one(assign)).isEqualTo("0");
  }

  /** After a prune, a change later than everything must leave the older periods as they were. */
  private void checkPruning() throws SQLException {
    client.run("SELECT scd.prune('dim', '2021-01-01')");
    long late = 400 * Setup.DAY;
    List<Row> rows = new ArrayList<>();
    for (int key = 0; key < histories.size(); key++) {
      Row row = new Row(key, late, null, Arrays.asList(7, null, null, null, null, null, null));
      rows.addAll(List.of(row, row));
    }
    merge(rows, late);
  }
}
