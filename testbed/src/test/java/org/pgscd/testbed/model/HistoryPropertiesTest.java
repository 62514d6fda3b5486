package org.pgscd.testbed.model;

import java.sql.SQLException;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterProperty;
import org.pgscd.installer.Host;
import org.pgscd.testbed.Warehouse;

/**
 * The engine against the model. Each try is one random declaration with -Dscd.keys key histories,
 * and -Djqwik.tries.default sets the number of tries.
 */
class HistoryPropertiesTest {
  private static final int KEYS = Integer.getInteger("scd.keys", 30);

  private static final long SEED = Long.getLong("scd.seed", 0);

  private Warehouse warehouse;

  @Provide
  Arbitrary<Long> seeds() {
    // -Dscd.seed gives another series of trials, and -Dscd.trial only that one.
    return Arbitraries.randomValue(
        random -> Long.getLong("scd.trial", random.nextLong() + SEED * 1_000_003));
  }

  @AddLifecycleHook(NeedsPlJava.class)
  @Property(seed = "1", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void holdOnPlJava(@ForAll("seeds") long seed) throws SQLException {
    check(Host.PLJAVA, seed);
  }

  @Property(seed = "2", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void holdOnThePortableHost(@ForAll("seeds") long seed) throws SQLException {
    check(Host.PORTABLE, seed);
  }

  private void check(Host host, long seed) throws SQLException {
    if (warehouse == null) {
      warehouse = Warehouse.on(host);
    }
    new Trial(warehouse, seed, KEYS).run();
  }

  @AfterProperty
  void disconnect() throws SQLException {
    if (warehouse != null) {
      warehouse.close();
    }
  }
}
