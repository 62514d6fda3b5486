package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes the runs of a trial: few times and few values, so that they collide often. */
final class Loads {
  private static final int TIMES = 9;

  private final Setup setup;
  private final Random random;
  private final int keys;
  private final List<Row> sent = new ArrayList<>();
  private final Map<Integer, Row> latest = new HashMap<>();
  private long runTime = Setup.HOUR;
  private boolean hasNewColumn;

  Loads(Setup setup, Random random, int keys) {
    this.setup = setup;
    this.random = random;
    this.keys = keys;
  }

  void addColumn() {
    hasNewColumn = true;
  }

  long randomTime() {
    return random.nextInt(TIMES) * 8L * Setup.HOUR;
  }

  /** Sometimes that of the run before, which this one then corrects. */
  long nextRunTime(boolean mayRepeat) {
    if (setup.restates()) {
      return randomTime();
    }
    runTime += mayRepeat && random.nextInt(5) == 0 ? 0 : (1 + random.nextInt(2)) * 8L * Setup.HOUR;
    return runTime;
  }

  /** Rows with no ties. Some runs are plain, since a first load of such rows has its own path. */
  List<Row> nextRows() {
    boolean plain = random.nextInt(3) == 0;
    boolean resends = setup.dated() && !setup.closes() && random.nextInt(5) == 0;
    int most = setup.dated() && !setup.closes() ? 1 + random.nextInt(4) : 1;
    Map<List<Object>, Row> rows = new LinkedHashMap<>();
    if (resends && !plain) {
      sent.forEach(row -> rows.put(identity(row), row));
    }
    for (int key = 0; key < keys; key++) {
      for (int n = random.nextInt(4) < (resends ? 3 : 1) ? 0 : 1 + random.nextInt(most);
          n > 0;
          n--) {
        Row row = row(key, plain);

        rows.put(plain ? List.of(key, setup.cut(row.time())) : identity(row), row);
        latest.put(key, row);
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

  /** Two different rows with the same identity would be a tie. */
  private List<Object> identity(Row row) {
    boolean soft = setup.softDeletes(Setup.Loaded.NONE) || setup.softDeletes(Setup.Loaded.TIME);
    return List.of(row.key(), row.time(), row.rank(), soft && row.live());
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
    if (setup.deletes() && !plain && random.nextInt(5) == 0) {
      return new Row(key, time, loaded, null);
    }
    List<Integer> values = new ArrayList<>();
    for (String column : Row.COLUMNS) {
      boolean exists =
          "ab".contains(column)
              || setup.roles().contains(column)
              || (column.equals("x") && hasNewColumn);
      int drawn = random.nextInt(column.equals("b") ? 2 : 3);
      Integer fresh = drawn == 0 ? null : drawn;
      values.add(
          !exists
              ? null
              : before != null && before.live() && random.nextInt(column.equals("a") ? 2 : 4) > 0
                  ? before.get(column)
                  : fresh);
    }
    return new Row(key, time, loaded, values);
  }
}
