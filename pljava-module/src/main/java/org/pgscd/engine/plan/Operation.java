package org.pgscd.engine.plan;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.Feed;
import org.pgscd.engine.plan.merge.MergePlan;
import org.pgscd.engine.plan.upkeep.AssignKeysPlan;
import org.pgscd.engine.plan.upkeep.PrunePlan;
import org.pgscd.engine.plan.upkeep.ValidatePlan;
import org.pgscd.engine.run.Script;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** What the SQL functions ask of a dimension. Each is named as {@code scd._perform} names it. */
public enum Operation {
  MERGE,
  EXPLAIN,
  VALIDATE,
  PRUNE,
  ASSIGN_KEYS;

  public boolean readsSource() {
    return this == MERGE || this == EXPLAIN;
  }

  /** The plan. Only those that {@link #readsSource} call for the feed. */
  public List<Step> plan(Dimension dimension, @Nullable Feed feed) {
    if (readsSource()) {
      List<Step> merge = MergePlan.of(dimension, requireNonNull(feed));
      return this == MERGE
          ? merge
          : List.of(new Step.Return("SELECT " + Sql.literal(Script.of(merge)) + " AS sql"));
    }
    if (this == VALIDATE) {
      return ValidatePlan.of(dimension);
    }
    return this == PRUNE ? PrunePlan.of(dimension) : AssignKeysPlan.of(dimension);
  }
}
