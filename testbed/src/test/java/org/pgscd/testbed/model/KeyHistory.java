package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** All that is known of one key. Its versions are a function of that. */
final class KeyHistory {
  /** The time of an adopted type 1 row, which has none of its own. */
  private static final long LONG_AGO = -1000 * Times.DAY;

  private Setup setup;
  private final List<Observation> observations = new ArrayList<>();
  private final List<Correction> corrections = new ArrayList<>();
  private final Set<Long> pins = new HashSet<>();

  /** What an adoption replaced, in order. The source's old rows still repeat these. */
  private final List<Observation> replaced = new ArrayList<>();

  private final List<Run> extracts = new ArrayList<>();
  private Values erasure = Values.NONE;
  private Values edit = Values.NONE;
  private Long inferredStart;
  private long cutOff = Long.MIN_VALUE;
  private boolean predictable = true;

  /** A type 1 row whose versions have all gone, since a merge only ends it. */
  private Values leftOver;

  KeyHistory(Setup setup) {
    this.setup = setup;
  }

  List<Observation> observations() {
    return observations;
  }

  List<Observation> replaced() {
    return replaced;
  }

  List<Observation> everObserved() {
    return Stream.concat(replaced.stream(), observations.stream()).toList();
  }

  Timeline timeline() {
    return new Timeline(setup, observations);
  }

  /** Then the manual lets an edit count as what was observed. */
  boolean hasOneObservation() {
    return observations.stream().filter(KeyHistory::isNews).count() == 1;
  }

  boolean edited() {
    return !edit.equals(Values.NONE);
  }

  boolean inferred() {
    return inferredStart != null;
  }

  Values erased(Values values) {
    return values.with(erasure);
  }

  /** The versions that the source gave, without an inferred member. */
  List<Version> observedVersions() {
    return Versions.of(setup, timeline().counting(corrections, everObserved()), pins);
  }

  /** The values of the open version, or null. */
  Values current() {
    return observedVersions().stream()
        .filter(Version::open)
        .map(version -> version.values().with(edit))
        .findAny()
        .orElse(null);
  }

  List<Version> versions() {
    List<Version> versions = observedVersions();
    if (versions.isEmpty() && inferred()) {
      versions.add(new Version(inferredStart, null, Values.NONE));
    }
    if (!versions.isEmpty()) {
      Version first = versions.get(0);
      boolean pinned = setup.hasMinimum() && pins.contains(first.start());
      long start = inferred() ? Math.min(inferredStart, first.start()) : first.start();
      versions.set(
          0,
          new Version(
              pinned ? first.start() : setup.hasMinimum() ? Times.MIN_VALID_FROM : start,
              first.end(),
              first.values()));
    }
    versions.replaceAll(
        each -> each.with(complete(each.open() ? each.values().with(edit) : each.values())));
    return versions;
  }

  /** What the table shows. A type 1 row has the period [0,1) once it has ended. */
  List<Version> rows() {
    List<Version> versions = versions();
    if (setup.history()) {
      return versions;
    }
    if (versions.isEmpty()) {
      return leftOver == null ? List.of() : List.of(new Version(0, 1L, complete(erased(leftOver))));
    }
    Version last = versions.get(versions.size() - 1);
    return List.of(new Version(0, last.open() ? null : Long.valueOf(1), last.values()));
  }

  private Values complete(Values values) {
    Values all = Values.NONE;
    for (Column column : setup.roles().keySet()) {
      all = all.with(column, values.get(column));
    }
    return all;
  }

  /** Returns the number of bad rows. */
  int merge(Run run, List<Row> rows) {
    Intake intake = new Intake(setup, this, run, rows);
    predictable &=
        (intake.hasOnlyRepeats() && !intake.hasNews())
            || rows.stream().noneMatch(this::precedesCutOff);
    // Without a time or a position, the source's old row is news for an edited key.
    boolean restated =
        !setup.sequenced()
            && !setup.dated()
            && extracts.stream().noneMatch(each -> each.time() > run.time())
            && intake.contradicts(edit);
    if (edited() && (restated || intake.hasNews())) {
      adoptEdit();
      intake = new Intake(setup, this, run, rows);
    }
    keepRow();
    observations.addAll(intake.recorded());
    if (setup.restates()) {
      extracts.add(run);
    }
    return intake.rejected();
  }

  private void keepRow() {
    if (!setup.history()) {
      rows().forEach(row -> leftOver = row.values());
    }
  }

  private static boolean isNews(Observation observation) {
    return observation.kind() != Observation.Kind.CONFIRMATION;
  }

  /** A confirmation brings its values once the run that it confirmed is undone. */
  private boolean brings(Observation observation) {
    Observation before = null;
    for (Timeline.Entry entry : timeline().entries()) {
      if (entry.observation().equals(observation)) {
        boolean confirmsNothing = before == null || endsElsewhere(before, observation);
        return isNews(observation)
            || (confirmsNothing
                ? observation.live() || observation.ended() != null
                : !observation.saysTheSameAs(before));
      }
      before = entry.observation();
    }
    return isNews(observation);
  }

  /** An absence says nothing of a deletion in another scope. */
  private static boolean endsElsewhere(Observation before, Observation next) {
    return !before.live() && next.ended() == null && !Objects.equals(before.scope(), next.scope());
  }

  void undo(long run) {
    if (observations.stream().anyMatch(each -> each.run() == run && brings(each))
        || replaced.stream().anyMatch(each -> each.run() == run && isNews(each))
        || corrections.stream().anyMatch(each -> each.run() == run)) {
      adoptEdit();
    }
    keepRow();
    if (observations.stream().anyMatch(each -> each.run() == run && each.live() && brings(each))) {
      leftOver = null;
    }
    observations.removeIf(each -> each.run() == run);
    replaced.removeIf(each -> each.run() == run);
    extracts.removeIf(each -> each.id() == run);
    corrections.removeIf(each -> each.run() == run);
  }

  void correct(long run, long time, Column column, int value) {
    adoptEdit();
    Role role = setup.roles().get(column);
    boolean wholeKey = !setup.history() || role == Role.OVERWRITE || role == Role.FIXED;
    Version version =
        setup.history()
            ? versions().stream().filter(each -> each.covers(time)).findAny().orElseThrow()
            : rows().get(0);
    Version period = wholeKey ? new Version(Long.MIN_VALUE, null, version.values()) : version;
    long adoptedUntil =
        everObserved().stream()
            .filter(each -> each.run() == Observation.NO_RUN)
            .mapToLong(Observation::time)
            .max()
            .orElse(Long.MIN_VALUE);
    corrections.add(new Correction(run, column, value, period, latestTime(), adoptedUntil, false));
  }

  private long latestTime() {
    return observations.stream().mapToLong(Observation::time).max().orElse(Long.MIN_VALUE);
  }

  boolean canCorrect(Column column) {
    return !erasure.has(column);
  }

  void erase(List<Column> columns) {
    List<Version> before = rows();
    edit = edit.only(EnumSet.complementOf(EnumSet.copyOf(columns)));
    if (setup.history()) {
      versions().stream().skip(1).forEach(version -> pins.add(version.start()));
    }
    columns.forEach(column -> erasure = erasure.with(column, Values.NULL));
    changeValues(this::erased);
    corrections.removeIf(each -> columns.contains(each.column()));
    List<Version> blanked = before.stream().map(row -> row.with(erased(row.values()))).toList();
    if (edited() || !rows().equals(blanked)) {
      adoptAgain(blanked);
    }
  }

  private void changeValues(UnaryOperator<Values> change) {
    UnaryOperator<Observation> changed =
        each -> each.live() ? each.with(change.apply(each.values())) : each;
    observations.replaceAll(changed);
    replaced.replaceAll(changed);
  }

  /** The extracts that had the key now lack it. */
  void remove() {
    forget();
    replaced.clear();
    corrections.clear();
    confirmByExtracts();
  }

  void infer(long earliestFact) {
    inferredStart = setup.cut(earliestFact);
  }

  void edit(Column column, int value) {
    edit = edit.with(column, value);
  }

  void addColumn(Setup wider) {
    setup = wider;
    if (setup.history()
        && !setup.columnsOutside(Role.UPDATE_LATEST, Role.OVERWRITE).contains(Column.X)) {
      changeValues(values -> values.with(Column.X, Values.NULL));
    }
  }

  void changeRoles(Setup changed) {
    List<Version> rows = rows();
    List<Version> versions = versions();
    setup = changed;
    for (int i = 1; i < versions.size() && setup.history(); i++) {
      Version before = versions.get(i - 1);
      Version version = versions.get(i);
      if (before.end() == version.start()
          && !version.values().contradicts(before.values(), setup.columns(Role.TRACK))) {
        pins.add(version.start());
      }
    }
    if (setup.history() && (edited() || !rows().equals(rows))) {
      adoptAgain(rows);
    }
  }

  /** Only the table and the erasures outlast a purge. */
  void purge() {
    extracts.clear();
    adopt(rows());
    replaced.clear();
    corrections.clear();
  }

  void adoptEdit() {
    if (edited()) {
      adoptAgain(rows());
    }
  }

  private void adoptAgain(List<Version> rows) {
    Observation last =
        observations.stream()
            .sorted(Timeline.order(setup))
            .reduce((earlier, later) -> later)
            .orElse(null);
    long latest = latestTime();
    boolean hadX =
        observations.stream().anyMatch(each -> each.live() && each.values().has(Column.X));
    replaced.addAll(observations);
    adopt(
        rows.stream()
            .map(
                row ->
                    hadX || row.values().get(Column.X) != Values.NULL
                        ? row
                        : row.with(row.values().only(EnumSet.complementOf(EnumSet.of(Column.X)))))
            .toList());
    if (last != null && !observations.isEmpty() && !setup.restates()) {
      Observation present = observations.get(observations.size() - 1);
      observations.add(
          Observation.adopted(Math.max(latest, present.time()), last.loaded(), present.values()));
    }
    confirmByExtracts();
  }

  private void adopt(List<Version> rows) {
    forget();
    for (int i = 0; i < rows.size(); i++) {
      Version row = rows.get(i);
      long start = setup.history() ? row.start() : LONG_AGO;
      pins.add(start);
      observations.add(Observation.adopted(start, null, row.values()));
      if (!row.open()) {
        // No row can show a period that is shorter than the end gap.
        long end = start + Math.max(row.end() - row.start(), setup.gap());
        if (i + 1 == rows.size() || end < rows.get(i + 1).start()) {
          observations.add(Observation.adopted(end, null, null));
        }
      }
    }
  }

  private void confirmByExtracts() {
    extracts.forEach(run -> observations.addAll(Intake.confirming(setup, this, run)));
  }

  private void forget() {
    observations.clear();
    corrections.replaceAll(Correction::afterAdoption);
    pins.clear();
    edit = Values.NONE;
    inferredStart = null;
    leftOver = null;
  }

  void prune(long before) {
    cutOff = before;
  }

  /** The manual predicts nothing for a key that gets a late row from before a prune's cut-off. */
  boolean predictable() {
    return predictable;
  }

  /** An upgrade knows when a row was seen only by its loaded_at, or by when it took effect. */
  void upgrade() {
    for (Timeline.Entry entry : timeline().entries()) {
      Observation own = entry.observation();
      if (setup.dated() && (setup.order() != Setup.Order.LOAD_TIME || own.loaded() == null)) {
        observations.set(observations.indexOf(own), own.at(own.time(), entry.effect()));
      }
    }
  }

  /** An older release has followed other rules. */
  void giveUp() {
    predictable = false;
  }

  private boolean precedesCutOff(Row row) {
    return setup.dated()
        && (Ties.time(setup, row) < cutOff
            || (row.ended() != null && row.ended() < cutOff)
            || (setup.sequenced()
                && observations.stream()
                    .anyMatch(each -> each.time() < cutOff && each.rank() >= Ties.rank(row))));
  }
}
