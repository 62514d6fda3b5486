package org.pgscd.testbed.model;

import java.sql.SQLException;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.pgscd.extension.Host;
import org.pgscd.testbed.Distributed;

/** The trials of {@link HistoryPropertiesTest} on a cluster, -Dscd.clusterTries for each host. */
class DistributedPropertiesTest {
  @ParameterizedTest(name = "on {0}")
  @EnumSource(Host.class)
  void holdOnShards(Host host) throws SQLException {
    try (Distributed cluster = Distributed.on(host, 4)) {
      // A trial joins facts to the dimension by the surrogate key alone.
      cluster.run("SET citus.enable_repartition_joins = on");
      // Workers write times into JSON in their own zone.
      cluster.run("SET TimeZone = 'UTC'");
      SplittableRandom seeds =
          new SplittableRandom(Long.getLong("scd.seed", 0) * 2 + (host == Host.PLJAVA ? 0 : 1));
      for (long seed :
          seeds
              .longs()
              .filter(its -> !Setup.random(new Random(its), true).incremental())
              .limit(Integer.getInteger("scd.clusterTries", 3))
              .toArray()) {
        new Trial(cluster, seed, 30).run();
      }
    }
  }
}
