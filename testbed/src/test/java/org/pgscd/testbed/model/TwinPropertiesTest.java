package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.PropagationMode;
import org.pgscd.installer.Host;
import org.pgscd.testbed.Warehouse;

/** Properties that need no model: two dimensions get their rows differently, and must agree. */
@AddLifecycleHook(value = Seeded.class, propagateTo = PropagationMode.ALL_DESCENDANTS)
@PropertyDefaults(tries = 12)
class TwinPropertiesTest {
  private static final int KEYS = Integer.getInteger("scd.keys", 30);

  /** One run: its time, and its rows. */
  private record Run(long time, List<Row> rows) {}

  /**
   * Where a row's place depends on the run that brings it, the order of runs is meant to matter.
   */
  @Provide
  Arbitrary<Setup> timedByTheirRows() {
    return Setup.arbitrary()
        .filter(setup -> setup.dated() && !setup.closes() && !setup.softDeletes(Setup.Loaded.NONE));
  }

  @Provide
  Arbitrary<Setup> setups() {
    return Setup.arbitrary();
  }

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property
  void theSameRowsInAnyOrderAndBatchingGiveTheSameVersions(
      @ForAll("timedByTheirRows") Setup setup, @ForAll("seeds") long seed) throws SQLException {
    Random random = new Random(seed);
    Loads loads = new Loads(setup, random, KEYS);
    // Of two rows that nothing orders, the later run's is a correction.
    Map<List<Object>, Row> distinct = new LinkedHashMap<>();
    for (int run = 0; run < 4; run++) {
      loads.nextRows().forEach(row -> distinct.put(loads.identity(row), row));
    }
    List<Row> rows = new ArrayList<>(distinct.values());
    // A soft delete with no loaded_at takes the run's time.
    rows.removeIf(
        row -> setup.softDeletes(Setup.Loaded.TIME) && !row.live() && row.loaded() == null);
    List<Run> batches = new ArrayList<>();
    for (int run = 1; run <= 4; run++) {
      batches.add(new Run(run * Setup.DAY, new ArrayList<>()));
    }
    for (Row row : rows) {
      random
          .ints(1 + random.nextInt(2), 0, batches.size())
          .forEach(run -> batches.get(run).rows().add(row));
    }
    assertThat(versions(setup, seed, batches, -1))
        .isEqualTo(versions(setup, seed, List.of(new Run(Setup.DAY, rows)), -1));
  }

  @Property
  void anUndoLeavesATwinThatNeverGotThoseRows(
      @ForAll("setups") Setup setup, @ForAll("seeds") long seed) throws SQLException {
    Random random = new Random(seed);
    Loads loads = new Loads(setup, random, KEYS);
    int undone = random.nextInt(4);
    List<Run> runs = new ArrayList<>();
    List<Run> without = new ArrayList<>();
    Set<Row> brought = new HashSet<>();
    for (int run = 0; run < 5; run++) {
      List<Row> rows = new ArrayList<>(loads.nextNews(run));
      long time = loads.nextRunTime(false) + run;
      if (run == undone) {
        brought.addAll(rows);
      } else {
        without.add(new Run(time, List.copyOf(rows)));
      }
      // The next run repeats some rows of the undone one. A full extract has each key once.
      if (run == undone + 1 && !setup.closes()) {
        Set<Integer> changed = rows.stream().map(Row::key).collect(Collectors.toSet());
        brought.stream().filter(row -> !changed.contains(row.key())).forEach(rows::add);
      }
      runs.add(new Run(time, rows));
    }
    assertThat(versions(setup, seed, runs, undone)).isEqualTo(versions(setup, seed, without, -1));
  }

  /** The versions after some runs, and after the undo of one of them unless that is negative. */
  private static List<String> versions(Setup setup, long seed, List<Run> runs, int undone)
      throws SQLException {
    try (Warehouse w =
        Warehouse.on(
            seed % 2 == 0 && Warehouse.available("pljava") ? Host.PLJAVA : Host.PORTABLE)) {
      Subject subject = new Subject(w, setup);
      Staging staging = new Staging(w, setup);
      subject.create(staging);
      List<Long> numbers = new ArrayList<>();
      for (Run run : runs) {
        staging.stage(run.rows());
        numbers.add(subject.merge(run.time(), false).run());
      }
      if (undone >= 0) {
        subject.undo(numbers.get(undone), false);
      }
      return subject.rows().stream()
          .filter(row -> !row.retired())
          .map(row -> row.key() + ": " + row.text())
          .toList();
    }
  }
}
