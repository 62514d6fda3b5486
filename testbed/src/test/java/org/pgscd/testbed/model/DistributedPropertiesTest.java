package org.pgscd.testbed.model;

import java.sql.SQLException;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.pgscd.installer.Host;
import org.pgscd.testbed.Distributed;

/** The trials of {@link HistoryPropertiesTest} on a cluster, -Dscd.clusterTries for each host. */
class DistributedPropertiesTest {
  @ParameterizedTest(name = "on {0}")
  @EnumSource(Host.class)
  void holdOnShards(Host host) throws SQLException {
    try (Distributed cluster = Distributed.on(host, 4)) {
      // A trial joins facts to the dimension by the surrogate key alone.
      cluster.run("SET citus.enable_repartition_joins = on");
      for (int i = 0; i < Integer.getInteger("scd.clusterTries", 3); i++) {
        new Trial(
                cluster,
                new SplittableRandom(2L * i + (host == Host.PLJAVA ? 0 : 1)).nextLong(),
                30)
            .run();
      }
    }
  }
}
