package org.pgscd.testbed.model;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.pgscd.testbed.Client;

/** Feeds one dimension random runs and events, and checks it against the model after each. */
final class Trial {
  private static final int MERGES = 6;
  private static final int CORRECTED = 7;
  private static final int EDITED = 99;

  /** What happens between the merges. */
  private enum Event {
    UNDO,
    CORRECTION,
    REMOVAL,
    ERASURE,
    NEW_COLUMN,
    INFERRED_MEMBERS,
    ADOPTION,
    RESUMPTION,
    ROLE_CHANGE,
    EDIT
  }

  /** Lets a trial start on an older release. */
  interface Upgrade {
    /** Returns a connection to the upgraded database. */
    Client run() throws SQLException;
  }

  private static final Set<Event> EVENTS_OF_OLD_RELEASE =
      Set.of(Event.UNDO, Event.CORRECTION, Event.ERASURE, Event.NEW_COLUMN, Event.INFERRED_MEMBERS);

  private Client client;

  /** Null once it has run, or if there is none. */
  private Upgrade upgrade;

  private final Random random;
  private final Story story;
  private final Loads loads;
  private final List<KeyHistory> keys;
  private final List<Long> undoable = new ArrayList<>();
  private final Referee referee;
  private final ChangedRules changedRules = new ChangedRules();
  private final Set<Integer> corrected = new HashSet<>();
  private Copies copies;
  private final boolean looksBack;
  private Setup setup;

  Trial(Client client, long seed, int keyCount, Upgrade upgrade) {
    this.client = client;
    this.upgrade = upgrade;
    random = new Random(seed);
    setup = Setup.random(random, upgrade == null);
    story = new Story(seed, subject());
    loads = new Loads(random, keyCount);
    keys = Stream.generate(() -> new KeyHistory(setup)).limit(keyCount).toList();
    referee = new Referee(story, keys, upgrade != null);
    copies = new Copies(client, setup);
    looksBack = random.nextInt(5) == 0;
  }

  Trial(Client client, long seed, int keyCount) {
    this(client, seed, keyCount, null);
  }

  void run() {
    try {
      play();
    } catch (Story.Disagreement told) {
      throw told;
    } catch (SQLException | RuntimeException | AssertionError failure) {
      throw story.failure(null, failure.toString(), failure);
    }
  }

  private Subject subject() {
    return new Subject(client, setup);
  }

  private void play() throws SQLException {
    // Few kinds in each trial, so that each also meets an otherwise plain history.
    List<Event> events =
        Stream.of(Event.values())
            .filter(event -> random.nextInt(event == Event.UNDO ? 2 : 5) == 0)
            .toList();
    subject().create();
    for (int merges = 1; merges <= MERGES; merges++) {
      merge();
      for (Event event : events) {
        if (random.nextInt(event == Event.UNDO ? 2 : 4) == 0
            && (upgrade == null || EVENTS_OF_OLD_RELEASE.contains(event))) {
          happen(event);
        }
      }
      if (upgrade != null && merges == MERGES / 2) {
        migrate();
      }
    }
    copies.checkThePast();
    if (setup.history()
        && setup.surrogate()
        && random.nextInt(4) == 0
        && keys.stream().allMatch(KeyHistory::predictable)) {
      new FactCheck(client, subject()).run(keys.stream().map(KeyHistory::versions).toList());
    }
    prune();
    merge();
  }

  private void migrate() throws SQLException {
    story.add("upgrade");
    client = upgrade.run();
    upgrade = null;
    keys.forEach(KeyHistory::upgrade);
    copies = new Copies(client, setup);
    referee.checkUpgrade(subject());
  }

  private void happen(Event event) throws SQLException {
    switch (event) {
      case UNDO -> undo();
      case CORRECTION -> correct();
      case REMOVAL -> remove();
      case ERASURE -> erase();
      case NEW_COLUMN -> addColumn();
      case INFERRED_MEMBERS -> inferMembers();
      case ADOPTION -> adopt();
      case RESUMPTION -> resume();
      case ROLE_CHANGE -> changeRole();
      case EDIT -> edit();
    }
  }

  private void merge() throws SQLException {
    long time = loads.nextRunTime(setup);
    List<Row> sent = loads.nextRows(setup);
    Map<Integer, List<Row>> byKey = sent.stream().collect(Collectors.groupingBy(Row::key));
    Set<Integer> scopes =
        sent.stream().map(row -> row.values().get(Column.B)).collect(Collectors.toSet());
    story.add(
        "merge at " + Times.text(time) + (setup.scoped() ? " of scopes " + scopes : ""), byKey);
    client.run(Staging.fill(setup, sent));
    Subject.Counts predicted = random.nextInt(12) == 0 ? subject().merge(time, true) : null;
    List<String> foreseen = random.nextInt(12) == 0 ? copies.foresee(Times.zoned(time)) : null;
    if (looksBack) {
      copies.take();
    }
    Subject.Counts counts = subject().merge(time, false);
    if (looksBack) {
      copies.takeAfter(counts.run());
    }
    story.nameLast(counts.run());
    Run run = new Run(counts.run(), time, scopes);
    undoable.add(run.id());
    int[] bad = new int[keys.size()];
    for (int key = 0; key < keys.size(); key++) {
      bad[key] = keys.get(key).merge(run, byKey.getOrDefault(key, List.of()));
    }
    referee.checkRejects(client, counts, bad);
    check(false).countsHold(counts);
    for (int key = 0; upgrade != null && key < keys.size(); key++) {
      if (changedRules.applyTo(setup, key, time, byKey.getOrDefault(key, List.of()))) {
        keys.get(key).giveUp();
      }
    }
    if (predicted != null && !predicted.written().equals(counts.written())) {
      throw story.failure(null, "the dry run said " + predicted + ", and the run " + counts, null);
    }
    if (foreseen != null) {
      copies.checkForeseen(foreseen);
    }
  }

  private void undo() throws SQLException {
    if (undoable.isEmpty()) {
      return;
    }
    long run = undoable.remove(random.nextInt(undoable.size()));
    boolean remove = random.nextBoolean();
    story.add("undo run " + run + (remove ? " with remove" : ""));
    try {
      subject().undo(run, remove);
    } catch (SQLException refusal) {
      // Release 3 refused some undos that this one carries out.
      if (upgrade == null || !"55000".equals(refusal.getSQLState())) {
        throw refusal;
      }
      story.add("that is refused");
      undoable.add(run);
      return;
    }
    keys.forEach(key -> key.undo(run));
    check(remove || !setup.history());
  }

  private void correct() throws SQLException {
    for (int key : someKeys(2, history -> !history.observedVersions().isEmpty())) {
      KeyHistory history = keys.get(key);
      Column column = any(List.copyOf(setup.roles().keySet()));
      long time = any(history.observedVersions()).start();
      // A second correction could bar the undo of the first.
      if (history.canCorrect(column)
          && !(setup.scoped() && column == Column.B)
          && corrected.add(key)) {
        story.addFor(
            key, "correct " + column.sql() + " to " + CORRECTED + " at " + Times.text(time));
        long run = subject().correct(key, time, column, CORRECTED).run();
        story.nameLast(run);
        history.correct(run, time, column, CORRECTED);
        undoable.add(run);
        check(false);
      }
    }
  }

  private void remove() throws SQLException {
    for (int key : someKeys(1, history -> !history.rows().isEmpty())) {
      story.addFor(key, "remove_key");
      long run = subject().remove(key).run();
      if (random.nextBoolean()) {
        story.addFor(key, "undo the removal");
        subject().undo(run, false);
        check(false);
      } else {
        keys.get(key).remove();
        check(true);
      }
    }
  }

  private void erase() throws SQLException {
    // B may be the scope, and X may be newer than an observation.
    List<Column> columns =
        setup.roles().keySet().stream()
            .filter(each -> each != Column.B && each != Column.X)
            .toList();
    List<Integer> chosen = someKeys(3, history -> true);
    for (int key : chosen) {
      story.addFor(key, "erase " + columns);
      keys.get(key).erase(columns);
    }
    subject().erase(chosen, columns);
    copies.startOver();
    check(false);
  }

  private void addColumn() throws SQLException {
    // In type 1, release 3 did not note which observations are older than a column.
    if (!setup.roles().containsKey(Column.X) && (upgrade == null || setup.history())) {
      Role role = Setup.pick(random, Role.TRACK, Setup.pick(random, Role.values()));
      story.add("new column x, " + role);
      client.run("ALTER TABLE stg ADD x int");
      setup = setup.with(Column.X, role);
      keys.forEach(key -> key.addColumn(setup));
      redeclare();
    }
  }

  private void changeRole() throws SQLException {
    Column column =
        setup.roles().containsKey(Column.U) && random.nextBoolean() ? Column.U : Column.A;
    Role role = setup.roles().get(column) == Role.TRACK ? Role.UPDATE_LATEST : Role.TRACK;
    story.add(column.sql() + " becomes " + role);
    setup = setup.with(column, role);
    keys.forEach(key -> key.changeRoles(setup));
    redeclare();
  }

  private void adopt() throws SQLException {
    story.add("purge and adopt");
    client.run("SELECT scd.undefine('dim', purge => true)");
    keys.forEach(KeyHistory::purge);
    if (!setup.dated() || setup.closes()) {
      loads.skipAhead();
    }
    redeclare();
  }

  private void redeclare() throws SQLException {
    subject().define();
    undoable.clear();
    copies.startOver();
    check(false);
  }

  private void resume() throws SQLException {
    story.add("undefine and define");
    client.run("SELECT scd.undefine('dim')");
    keys.forEach(KeyHistory::adoptEdit);
    if (setup.closes()) {
      loads.skipAhead();
    }
    subject().define();
    undoable.clear();
    check(false);
  }

  private void inferMembers() throws SQLException {
    List<String> facts = new ArrayList<>();
    for (int key :
        someKeys(setup.surrogate() ? keys.size() : 0, history -> history.rows().isEmpty())) {
      long time = loads.randomTime();
      story.addFor(key, "inferred at " + Times.text(time));
      facts.add("(" + key + ", 'k', " + Times.sql(time) + ")");
      keys.get(key).infer(time);
    }
    if (!facts.isEmpty()) {
      client.run("DELETE FROM fact; INSERT INTO fact VALUES " + String.join(", ", facts));
      client.run(
          "SELECT scd.assign_keys('dim', 'fact', '"
              + setup.key()
              + "', 'at', 'sk', infer => true)");
      check(false);
    }
  }

  private void edit() throws SQLException {
    Column column = setup.columns(Role.TRACK).get(0);
    if (column == Column.B && setup.scoped()) {
      return;
    }
    List<Integer> chosen =
        someKeys(
            1 + keys.size() / 10,
            history ->
                history.current() != null
                    && !history.hasOneObservation()
                    && history.canCorrect(column)
                    && history.current().get(column) != EDITED);
    for (int key : chosen) {
      story.addFor(key, "edit " + column.sql() + " to " + EDITED + " by hand");
      keys.get(key).edit(column, EDITED);
    }
    subject().edit(chosen, column, EDITED);
    copies.startOver();
    check(false);
  }

  private void prune() throws SQLException {
    long cutOff = loads.randomTime();
    story.add("prune before " + Times.text(cutOff));
    client.run("SELECT scd.prune('dim', " + Times.zoned(cutOff) + ")");
    keys.forEach(key -> key.prune(cutOff));
    if (setup.restates()) {
      loads.skipAhead();
    }
    check(false);
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private List<Integer> someKeys(int most, Predicate<KeyHistory> wanted) {
    List<Integer> all = new ArrayList<>(IntStream.range(0, keys.size()).boxed().toList());
    Collections.shuffle(all, random);
    return all.stream()
        .filter(key -> keys.get(key).predictable() && wanted.test(keys.get(key)))
        .limit(most)
        .toList();
  }

  private WriteCheck check(boolean mayDelete) throws SQLException {
    return referee.check(subject(), mayDelete);
  }

  List<String> differences() {
    return referee.differences();
  }
}
