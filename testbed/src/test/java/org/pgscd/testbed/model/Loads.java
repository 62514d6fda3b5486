package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Makes the runs of a trial: few times and few values, so that they collide often. */
final class Loads {
  private final Setup setup;
  private final Random random;
  private final int keys;
  private final List<Row> sent = new ArrayList<>();
  private final Map<Integer, Row> latest = new HashMap<>();
  private final Set<Integer> deleted = new HashSet<>();
  private long runTime = Setup.HOUR;
  private boolean hasNewColumn;

  Loads(Setup setup, Random random, int keys) {
    this.setup = setup;
    this.random = random;
    this.keys = keys;
  }

  /** Rows that are sent again have the column too, as NULL. */
  void addColumn() {
    hasNewColumn = true;
    sent.replaceAll(row -> row.live() ? row.with("x", null) : row);
    latest.replaceAll((key, row) -> row.live() ? row.with("x", null) : row);
  }

  long randomTime() {
    return random.nextInt(setup.deep() ? 150 : 9) * 8L * Setup.HOUR;
  }

  /** No run may be earlier than the times in an adopted table. */
  void skipAhead() {
    runTime += (setup.deep() ? 90 : 9) * Setup.DAY;
  }

  /** Sometimes that of the run before, which this one then corrects. */
  long nextRunTime(boolean mayRepeat) {
    if (setup.restates()) {
      return runTime - Setup.HOUR + randomTime();
    }
    runTime += mayRepeat && random.nextInt(5) == 0 ? 0 : (1 + random.nextInt(2)) * 8L * Setup.HOUR;
    return runTime;
  }

  /** Rows with no ties. Some runs are plain, since a first load of such rows has its own path. */
  List<Row> nextRows() {
    boolean plain = random.nextInt(3) == 0;
    boolean several = setup.sequenced() || (setup.dated() && !setup.closes());
    boolean resends = several && random.nextInt(5) == 0;
    int most = setup.deep() && sent.isEmpty() ? 40 : several ? 1 + random.nextInt(4) : 1;
    List<Integer> scopes = List.of(List.of(1), List.of(2), List.of(1, 2)).get(random.nextInt(3));
    Map<List<Object>, Row> rows = new LinkedHashMap<>();
    if (resends && !plain) {
      sent.forEach(row -> rows.put(identity(row), row));
    }
    for (int key = 0; key < keys; key++) {
      for (int n = random.nextInt(4) < (resends ? 3 : 1) ? 0 : 1 + random.nextInt(most);
          n > 0;
          n--) {
        Row row = row(key, plain);
        if (!setup.scoped() || scopes.contains(row.scope())) {
          rows.put(
              plain && !setup.sequenced() ? List.of(key, setup.cut(row.time())) : identity(row),
              row);
          latest.put(key, row);
        }
      }
    }
    List<Row> batch = new ArrayList<>(rows.values());
    sent.addAll(batch);
    if (!plain) {
      batch.addAll(batch.stream().filter(row -> random.nextInt(10) == 0).toList());
    }
    Collections.shuffle(batch, random);
    return batch;
  }

  /**
   * At most one row a key, none of which repeats an earlier one: each has a time, a position and a
   * value of its own. A key is deleted once at most, and not by a full extract.
   */
  List<Row> nextNews(int run) {
    List<Row> rows = new ArrayList<>();
    for (int key = 0; key < keys; key++) {
      Row row = row(key, true);
      Long loaded = setup.sequenced() ? Long.valueOf(row.loaded() * 8 + run) : row.loaded();
      if (!row.live() && (setup.closes() || !deleted.add(key))) {
        continue;
      }
      if (random.nextInt(4) > 0) {
        rows.add(
            new Row(
                key,
                row.time() + run,
                loaded,
                row.live() ? row.with("a", 10 + run).values() : null,
                row.scope()));
      }
    }
    return rows;
  }

  /** Two different rows with the same identity would be a tie. */
  List<Object> identity(Row row) {
    boolean bothKinds =
        setup.softDeletes(Setup.Loaded.NONE)
            || setup.softDeletes(Setup.Loaded.TIME)
            || setup.deletes() == Setup.Deletes.TIME;
    return setup.sequenced()
        ? List.of(row.key(), row.rank())
        : List.of(row.key(), row.time(), row.rank(), bothKinds && row.live());
  }

  private Row row(int key, boolean plain) {
    Row before = latest.get(key);
    if (before != null && !plain && random.nextInt(4) == 0) {
      List<Row> own = sent.stream().filter(row -> row.key() == key).toList();
      return own.isEmpty() || random.nextBoolean() ? before : own.get(random.nextInt(own.size()));
    }
    long time =
        before != null && random.nextInt(3) == 0
            ? before.time() + random.nextInt(2) * 8L * Setup.HOUR
            : randomTime();
    Long loaded =
        setup.loaded() == Setup.Loaded.NONE || random.nextInt(8) == 0
            ? null
            : randomTime() + 2 * Setup.HOUR;
    if (setup.sequenced()) {
      loaded = setup.deep() ? time / Setup.HOUR + random.nextInt(9) : random.nextInt(14);
    }
    Integer scope =
        !setup.scoped()
            ? null
            : before != null && random.nextInt(4) > 0
                ? before.scope()
                : Integer.valueOf(1 + random.nextInt(2));
    if (setup.deletes() != Setup.Deletes.NONE
        && !(plain && random.nextInt(4) > 0)
        && random.nextInt(setup.deep() ? 20 : 5) == 0) {
      return new Row(key, time, loaded, null, scope);
    }
    List<Integer> values = new ArrayList<>();
    for (String column : Row.COLUMNS) {
      values.add(column.equals("b") && setup.scoped() ? scope : value(column, before));
    }
    return new Row(key, time, loaded, values, scope);
  }

  private Integer value(String column, Row before) {
    if (column.equals("x") && !hasNewColumn) {
      return Row.LACKING;
    } else if (!"abx".contains(column) && !setup.roles().contains(column)) {
      return null;
    } else if (setup.inherits() && random.nextInt(4) == 0) {
      return Row.UNSTATED;
    }
    int drawn = random.nextInt(column.equals("b") ? 2 : 3);
    int oneIn = setup.deep() && "ab".contains(column) ? 25 : column.equals("a") ? 2 : 4;
    return before != null && before.live() && random.nextInt(oneIn) > 0
        ? before.get(column)
        : drawn == 0 ? null : Integer.valueOf(drawn);
  }
}
