package org.pgscd.testbed.model;

import java.sql.SQLException;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.PropagationMode;
import org.pgscd.testbed.Warehouse;

/**
 * The engine against the model. Each try is one random declaration with -Dscd.keys key histories,
 * and -Djqwik.tries.default sets the number of tries.
 */
@PropertyDefaults(shrinking = ShrinkingMode.OFF)
@AddLifecycleHook(value = Seeded.class, propagateTo = PropagationMode.ALL_DESCENDANTS)
class HistoryPropertiesTest {
  private static final int KEYS = Integer.getInteger("scd.keys", 30);

  private Warehouse warehouse;

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property
  void hold(@ForAll("seeds") long seed) throws SQLException {
    if (warehouse == null) {
      warehouse = Warehouse.on(Warehouse.oneHost().findFirst().orElseThrow());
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
