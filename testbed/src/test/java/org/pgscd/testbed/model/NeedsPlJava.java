package org.pgscd.testbed.model;

import java.sql.SQLException;
import net.jqwik.api.lifecycle.LifecycleContext;
import net.jqwik.api.lifecycle.SkipExecutionHook;
import org.opentest4j.TestAbortedException;
import org.pgscd.installer.Host;
import org.pgscd.testbed.Warehouse;

/** Skips a property beforehand, since jqwik takes an abort inside one for a bad sample. */
final class NeedsPlJava implements SkipExecutionHook {
  @Override
  public SkipResult shouldBeSkipped(LifecycleContext context) {
    try {
      Warehouse.require(Host.PLJAVA);
    } catch (TestAbortedException absent) {
      return SkipResult.skip(absent.getMessage());
    } catch (SQLException | AssertionError failure) {
      // The property meets the same failure, and is reported with it.
    }
    return SkipResult.doNotSkip();
  }
}
