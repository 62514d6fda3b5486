package org.pgscd.engine.sql;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A step that is planned when first read. A new JVM plans slowly, and most branches are rare. */
final class Deferred implements Step.Sequence {
  private final Supplier<Step> planner;
  private @Nullable Step planned;

  Deferred(Supplier<Step> planner) {
    this.planner = planner;
  }

  @Override
  public List<Step> steps() {
    if (planned == null) {
      planned = planner.get();
    }
    return List.of(planned);
  }
}
