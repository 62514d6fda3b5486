package org.pgscd.testbed.model;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.pgscd.extension.Host;
import org.pgscd.testbed.PreviousRelease;
import org.pgscd.testbed.Warehouse;

/** Trials that start on release 3, and are upgraded halfway. */
class MigrationPropertiesTest {
  @Test
  void holdAcrossAnUpgrade() throws Exception {
    for (long seed : new SplittableRandom(Long.getLong("scd.seed", 0)).longs(3).toArray()) {
      trial(seed, 30);
    }
  }

  /** Returns how release 3 differed from the model. */
  static List<String> trial(long seed, int keys) throws SQLException, IOException {
    Warehouse[] warehouse = {Warehouse.of(PreviousRelease.THIRD, Host.PLJAVA)};
    try {
      Trial trial =
          new Trial(
              warehouse[0],
              seed,
              keys,
              () -> {
                warehouse[0].scd("upgrade").orThrow();
                warehouse[0] = warehouse[0].reconnected();
                return warehouse[0];
              });
      trial.run();
      return trial.differences();
    } finally {
      warehouse[0].close();
    }
  }
}
