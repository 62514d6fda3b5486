package org.pgscd.testbed.model;

import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/** Gives each property the same 25 trials at every run, and others with -Dscd.seed. */
final class Seeded implements AroundPropertyHook {
  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    long seed =
        context.targetMethod().getName().hashCode() + Long.getLong("scd.seed", 0) * 1_000_003;
    context.attributes().setSeed(String.valueOf(seed));
    context.attributes().setTries(Integer.getInteger("jqwik.tries.default", 25));
    return property.execute();
  }
}
