package org.pgscd.engine.sql;

import java.util.AbstractList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Steps that are planned when first read. Most merges take few branches, and a new JVM plans
 * slowly.
 */
public final class Deferred extends AbstractList<Step> {
  private final Supplier<List<Step>> planner;
  private @Nullable List<Step> planned;

  public Deferred(Supplier<List<Step>> planner) {
    this.planner = planner;
  }

  private List<Step> steps() {
    if (planned == null) {
      planned = planner.get();
    }
    return planned;
  }

  @Override
  public Step get(int index) {
    return steps().get(index);
  }

  @Override
  public int size() {
    return steps().size();
  }
}
