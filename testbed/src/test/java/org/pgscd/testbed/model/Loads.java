package org.pgscd.testbed.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Makes the runs of a trial: few times and few values, so that they collide often. */
final class Loads {
  private static final long TICK = 8 * Times.HOUR;

  private final Random random;
  private final List<List<Row>> sent;
  private List<Row> previous = List.of();
  private long earliestRun;
  private long runTime = 2 * TICK;

  Loads(Random random, int keys) {
    this.random = random;
    sent = Stream.<List<Row>>generate(ArrayList::new).limit(keys).toList();
  }

  long randomTime() {
    return random.nextInt(9) * TICK;
  }

  /** Extracts from before an adoption or a prune cannot be backfilled. */
  void skipAhead() {
    earliestRun = Math.max(runTime, earliestRun) + 9 * Times.DAY;
    runTime = earliestRun;
  }

  /** Sometimes that of the run before, and an earlier one where that is allowed. */
  long nextRunTime(Setup setup) {
    if (setup.dated() != setup.closes() && random.nextInt(3) == 0) {
      return earliestRun + randomTime();
    }
    runTime += Setup.pick(random, 0, 1, 1, 2, 2) * TICK;
    return runTime;
  }

  List<Row> nextRows(Setup setup) {
    boolean retry = !previous.isEmpty() && random.nextInt(8) == 0;
    // A run of plain rows, one for each key, may take another path through the engine.
    boolean plain = random.nextInt(4) == 0;
    List<Integer> scopes = Setup.pick(random, List.of(1), List.of(2), List.of(1, 2));
    List<Row> rows = new ArrayList<>(retry ? previous : List.of());
    for (int key = 0; key < sent.size() && !retry; key++) {
      int most =
          plain
              ? 1
              : setup.sequenced() || setup.keepsEachLoad() ? 3 : Setup.pick(random, 1, 1, 1, 2);
      for (int count = random.nextInt(4) == 0 ? 0 : 1 + random.nextInt(most); count > 0; count--) {
        Row row = row(setup, key, plain);
        if (!setup.scoped() || scopes.contains(row.values().get(Column.B))) {
          rows.add(row);
          sent.get(key).add(row);
        }
      }
    }
    // The manual leaves open which of two winners counts if they differ only in ignore.
    Map<List<Object>, Values> ignored = new HashMap<>();
    rows.replaceAll(
        row -> {
          Values values = widened(setup, row.values());
          List<Object> place = List.of(row.key(), Ties.place(setup, row), Ties.rank(row));
          return row.with(
              values.with(
                  ignored.computeIfAbsent(place, any -> values.only(setup.columns(Role.IGNORE)))));
        });
    Collections.shuffle(rows, random);
    previous = rows;
    return rows;
  }

  private static Values widened(Setup setup, Values values) {
    return setup.roles().containsKey(Column.X)
        ? values.with(Column.X, values.get(Column.X))
        : values;
  }

  private Row row(Setup setup, int key, boolean plain) {
    List<Row> own = sent.get(key);
    Row before = own.isEmpty() ? null : own.get(own.size() - 1);
    if (before != null && random.nextInt(4) == 0) {
      return random.nextBoolean() ? before : own.get(random.nextInt(own.size()));
    }
    Long time =
        before != null && before.time() != null && random.nextInt(3) == 0
            ? before.time() + random.nextInt(2) * TICK
            : randomTime();
    Long loaded =
        switch (setup.order()) {
          case NONE -> null;
          case SEQUENCE -> Long.valueOf((own.size() + random.nextInt(6)) * Times.HOUR);
          case LOAD_POSITION, LOAD_TIME ->
              random.nextInt(8) == 0 ? null : Long.valueOf(randomTime() + 2 * Times.HOUR);
        };
    boolean live = setup.deletes() == Setup.Deletes.NONE || random.nextInt(plain ? 20 : 5) > 0;
    Long ended = null;
    if (!live && setup.deletes() == Setup.Deletes.TIME) {
      ended =
          setup.dated()
              ? time + Setup.pick(random, -1, 0, 1, 2) * TICK
              : runTime - random.nextInt(4) * TICK;
      time = random.nextInt(5) == 0 ? null : time;
    }
    Values values = Values.NONE;
    for (Column column : setup.roles().keySet()) {
      values = values.with(column, value(setup, column, before));
    }
    return new Row(key, setup.dated() ? time : null, loaded, live, ended, values);
  }

  private int value(Setup setup, Column column, Row before) {
    boolean scope = column == Column.B && setup.scoped();
    if (setup.inherits() && !scope && random.nextInt(4) == 0) {
      return Values.UNSTATED;
    } else if (before != null && random.nextInt(column == Column.A ? 2 : 4) > 0) {
      return before.values().get(column);
    }
    return scope ? 1 + random.nextInt(2) : random.nextInt(column == Column.B ? 2 : 3);
  }
}
