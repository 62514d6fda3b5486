package org.pgscd.testbed.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Warehouse;

/**
 * Runs -Dscd.hunt trials from -Dscd.seed, and prints every failure. With -Dscd.trial it runs the
 * one whose number a failure gave, which needs the same -Dscd.keys. One trial in -Dscd.migrating
 * starts on release 3, and -Dscd.differences prints that many of the keys in which that release
 * differed.
 */
@EnabledIfSystemProperty(named = "scd.hunt", matches = "\\d+")
class HuntTest {
  @Test
  void findsNoDisagreement() throws Exception {
    Long only = Long.getLong("scd.trial");
    long[] seeds =
        only != null
            ? new long[] {only}
            : new SplittableRandom(Long.getLong("scd.seed", 0))
                .longs(Integer.getInteger("scd.hunt"))
                .toArray();
    int keys = Integer.getInteger("scd.keys", 30);
    int failures = 0;
    try (Warehouse warehouse = Warehouse.on(Host.PLJAVA)) {
      long start = System.nanoTime();
      int done = 0;
      for (long seed : seeds) {
        // Autovacuum is off, and each trial leaves the catalog larger and slower.
        if (++done % 25 == 0) {
          warehouse.run("VACUUM");
          System.out.printf("%s trials, %s s%n", done, (System.nanoTime() - start) / 1_000_000_000);
        }
        try {
          if (seed % Integer.getInteger("scd.migrating", 25) == 0) {
            List<String> differences = MigrationPropertiesTest.trial(seed, keys);
            System.out.printf(
                "trial %s: release 3 differed in %s keys%n", seed, differences.size());
            differences.stream()
                .limit(Integer.getInteger("scd.differences", 0))
                .forEach(System.out::println);
          } else {
            new Trial(warehouse, seed, keys).run();
          }
        } catch (Story.Disagreement failure) {
          failures++;
          System.out.println(failure.getMessage() + "\n");
        }
      }
      System.out.printf(
          "%s of %s trials failed, in %s ms%n",
          failures, seeds.length, (System.nanoTime() - start) / 1_000_000);
    }
    assertThat(failures).as("failed trials").isZero();
  }
}
