package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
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
  private final Staging staging;
  private final Copies copies;
  private final Loads loads;
  private final List<Expected> keys;
  private final List<Long> undoable = new ArrayList<>();
  private boolean hasNewColumn;

  Trial(Client client, Setup setup, long seed, int keyCount) {
    this.client = client;
    random = new Random(seed);
    this.setup = setup;
    subject = new Subject(client, setup);
    staging = new Staging(client, setup);
    copies = new Copies(client, setup);
    loads = new Loads(setup, random, keyCount);
    keys = Stream.generate(() -> new Expected(setup)).limit(keyCount).toList();
  }

  void run() throws SQLException {
    subject.create(staging);
    Map<Setup.Event, Integer> eventsAt = new EnumMap<>(Setup.Event.class);
    setup.events().forEach(event -> eventsAt.put(event, 1 + random.nextInt(4)));
    for (int run = 0; run < 6; run++) {
      for (Setup.Event event : setup.events()) {
        if (eventsAt.get(event) == run) {
          happen(event);
        }
      }
      // The last run reads whole histories, and so shows what a short cut left wrong in the ledger.
      boolean general = random.nextInt(5) == 0 || run == 5;
      client.run("SET scd.short_cuts = " + (general ? "off" : "on"));
      long runTime = loads.nextRunTime(true);
      merge(loads.nextRows(), runTime);
      while (setup.events().contains(Setup.Event.UNDO)
          && run > 0
          && !undoable.isEmpty()
          && random.nextInt(5) < 2) {
        undo(undoable.remove(random.nextInt(undoable.size())));
      }
    }
    copies.checkThePast();
    if (setup.history()) {
      if (setup.surrogate()) {
        new FactCheck(client, subject).run(keys.stream().map(key -> key.versions()).toList());
      }
      checkPruning();
    }
  }

  private void happen(Setup.Event event) throws SQLException {
    switch (event) {
      case ERASURE -> {
        for (int key = 0; key < keys.size(); key += 1 + keys.size() / 8) {
          subject.erase(key);
          keys.get(key).erase();
        }
        copies.startOver();
      }
      case RESUMPTION -> {
        client.run("SELECT scd.undefine('dim')");
        // A resumed table is adopted anew, and may have times that no run is left to account for.
        if (setup.restates() || setup.events().contains(Setup.Event.UNDO)) {
          loads.skipAhead();
        }
        subject.define(hasNewColumn);
        undoable.clear();
      }
      case ADOPTION -> {
        client.run("SELECT scd.undefine('dim', purge => true)");
        subject.define(hasNewColumn);
        undoable.clear();
        loads.skipAhead();
        keys.forEach(key -> key.adopt(hasNewColumn));
        copies.startOver();
      }
      case NEW_COLUMN -> {
        staging.addColumn();
        hasNewColumn = true;
        subject.define(true);
        loads.addColumn();
        undoable.clear();
        copies.startOver();
      }
      case INFERRED_MEMBERS -> inferMembers();
      case UNDO -> {}
    }
  }

  private void inferMembers() throws SQLException {
    client.run("DELETE FROM fact");
    for (int key = 0; key < keys.size(); key++) {
      if (!keys.get(key).wasSent()) {
        long time = loads.randomTime();
        client.run("INSERT INTO fact VALUES (" + key + ", 'k', " + Subject.time(time) + ")");
        keys.get(key).happen("placeholder", history -> history.infer(time));
      }
    }
    client.run(
        "SELECT scd.assign_keys('dim', 'fact', '" + setup.key() + "', 'at', 'sk', infer => true)");
    assertThat(client.run("SELECT k FROM fact WHERE sk IS NULL")).isEmpty();
  }

  private void merge(List<Row> good, long runTime) throws SQLException {
    List<Row> rows = new ArrayList<>(good);
    Set<Integer> tied = addTies(rows);
    staging.stage(rows);
    List<Subject.Stored> before = subject.rows();
    List<List<Version>> was = keys.stream().map(key -> key.versions()).toList();
    Subject.Counts predicted = random.nextInt(5) == 0 ? subject.merge(runTime, true) : null;
    List<String> foreseen = random.nextInt(5) == 0 ? copies.foresee(Subject.asOf(runTime)) : null;
    copies.take();
    Subject.Counts counts = subject.merge(runTime, false);
    copies.takeAfter(counts.run());
    undoable.add(counts.run());

    Set<Integer> scopes =
        setup.scoped()
            ? rows.stream().map(Row::scope).collect(Collectors.toSet())
            : Collections.singleton(null);
    int[] rejected = new int[keys.size()];
    for (int key = 0; key < keys.size(); key++) {
      List<Row> own = staging.rowsOf(key);
      boolean observes = !tied.contains(key);
      Load load = new Load(counts.run(), runTime, observes ? own : List.of(), scopes, observes);
      rejected[key] = keys.get(key).observe(load) + (observes ? 0 : own.size());
    }
    List<Subject.Stored> after = checkVersions();
    new WriteCheck(setup, keys, before, after).run(counts, !hasNewColumn);
    new WriteCheck(setup, keys, before, after).compareWithModel(counts, was);
    checkRejects(counts, rejected);
    if (predicted != null) {
      assertThat(predicted.written()).as("dry run under %s", setup).isEqualTo(counts.written());
    }
    if (foreseen != null) {
      copies.checkForeseen(foreseen);
    }
    boolean idempotent =
        !(setup.dated() && (setup.closes() || setup.softDeletes(Setup.Loaded.NONE)))
            && tied.isEmpty();
    if (idempotent && !setup.events().contains(Setup.Event.UNDO) && random.nextInt(4) == 0) {
      assertThat(subject.merge(runTime, false).written())
          .as("a repeat under %s", setup)
          .containsExactly(0, 0, 0, setup.incremental() ? 0 : counts.rejected());
    }
  }

  private void checkRejects(Subject.Counts counts, int[] expected) throws SQLException {
    int[] rejected = new int[keys.size()];
    List<String> rejects =
        client.run("SELECT source_row ->> 'k' FROM scd.reject WHERE run_id = " + counts.run());
    rejects.forEach(key -> rejected[Integer.parseInt(key)]++);
    assertThat(counts.rejected()).as("rejected rows under %s", setup).isEqualTo(rejects.size());
    for (int key = 0; key < keys.size(); key++) {
      // An old bad row is not rejected again.
      assertThat(rejected[key])
          .as("rejected rows of key %s under %s after\n%s", key, setup, keys.get(key))
          .isBetween(setup.incremental() ? 0 : expected[key], expected[key]);
    }
  }

  /** Rule 8: an extract does not observe a key whose rows it rejects. */
  private Set<Integer> addTies(List<Row> rows) {
    Set<Integer> tied = new HashSet<>();
    for (Row row : List.copyOf(rows)) {
      if (setup.restates()
          && !setup.scoped()
          && row.live()
          && random.nextInt(15) == 0
          && tied.add(row.key())) {
        rows.add(row.with("b", 8));
      }
    }
    return tied;
  }

  private void undo(long run) throws SQLException {
    copies.take();
    Subject.Counts counts;
    try {
      counts = subject.undo(run, random.nextBoolean());
    } catch (SQLException refusal) {
      assertThat(refusal.getMessage()).as("undo under %s", setup).contains("with the same as_of");
      return;
    }
    copies.takeAfter(counts.run());

    keys.forEach(key -> key.undo(run));
    checkVersions();
  }

  private List<Subject.Stored> checkVersions() throws SQLException {
    List<Subject.Stored> rows = subject.rows();
    Map<Integer, List<Subject.Stored>> byKey =
        rows.stream().collect(Collectors.groupingBy(Subject.Stored::key));
    for (int key = 0; key < keys.size(); key++) {
      keys.get(key).check(key, byKey.getOrDefault(key, List.of()), subject);
    }
    assertThat(client.run("SELECT * FROM scd.validate('dim')"))
        .as("problems under %s", setup)
        .isEmpty();
    return rows;
  }

  /** A prune changes no result for a row dated at or after its cut-off. */
  private void checkPruning() throws SQLException {
    boolean takesLateRows =
        setup.dated()
            && !setup.closes()
            && !setup.sequenced()
            && !setup.softDeletes(Setup.Loaded.NONE);
    long cutOff = takesLateRows ? setup.cut(loads.randomTime()) : 400 * Setup.DAY;
    client.run("SELECT scd.prune('dim', " + Subject.asOf(cutOff) + ")");
    List<Row> rows = new ArrayList<>();
    for (int key = 0; key < keys.size(); key++) {
      Integer other = setup.inherits() ? Row.UNSTATED : null;
      Integer scope = setup.scoped() ? 1 : null;
      List<Integer> values =
          Arrays.asList(
              7,
              setup.scoped() ? scope : other,
              null,
              null,
              null,
              null,
              hasNewColumn ? null : Row.LACKING);
      Row row =
          new Row(
              key,
              cutOff + (takesLateRows ? Setup.HOUR : 0),
              setup.sequenced() ? 99_999L : null,
              values,
              scope);
      rows.addAll(List.of(row, row));
    }
    merge(rows, 400 * Setup.DAY);
  }
}
