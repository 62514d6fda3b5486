package org.pgscd.engine.plan;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Dimension;
import org.pgscd.engine.definition.SourceTable;
import org.pgscd.engine.plan.merge.MergePlan;
import org.pgscd.engine.plan.repair.CorrectionPlan;
import org.pgscd.engine.plan.repair.RebuildPlan;
import org.pgscd.engine.plan.repair.RemovalPlan;
import org.pgscd.engine.plan.repair.UndoPlan;
import org.pgscd.engine.plan.table.DimensionSql;
import org.pgscd.engine.plan.upkeep.ErasePlan;
import org.pgscd.engine.plan.upkeep.InferPlan;
import org.pgscd.engine.plan.upkeep.LookupPlan;
import org.pgscd.engine.plan.upkeep.ObservationsPlan;
import org.pgscd.engine.plan.upkeep.PastPlan;
import org.pgscd.engine.plan.upkeep.PrunePlan;
import org.pgscd.engine.plan.upkeep.ValidatePlan;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** What the SQL functions ask of a dimension. Each is named as {@code scd._perform} names it. */
public enum Operation {
  MERGE,
  PREVIEW,
  EXPLAIN,
  VALIDATE,
  PRUNE,
  INFER,
  LOOKUP,
  CHANGES,
  AS_KNOWN_AT,
  OBSERVATIONS,
  REBUILD,
  UNDO,
  CORRECT,
  REMOVE,
  ERASE;

  public boolean readsSource() {
    return this == MERGE || this == PREVIEW || this == EXPLAIN;
  }

  /**
   * The plan. Only those that {@link #readsSource} call for the feed.
   *
   * @param printer lays out a merge for {@link #EXPLAIN}
   */
  public List<Step> plan(
      Dimension dimension,
      @Nullable SourceTable sourceTable,
      Function<List<Step>, String> printer) {
    DimensionSql db = new DimensionSql(dimension, sourceTable);
    return switch (this) {
      case MERGE -> new MergePlan(db, requireNonNull(sourceTable)).merge();
      case PREVIEW -> new MergePlan(db, requireNonNull(sourceTable)).preview();
      case EXPLAIN ->
          List.of(
              new Step.Return(
                  "SELECT "
                      + Sql.literal(printer.apply(MERGE.plan(dimension, sourceTable, printer)))
                      + " AS sql"));
      case VALIDATE -> new ValidatePlan(db).steps();
      case PRUNE -> new PrunePlan(db).steps();
      case INFER -> new InferPlan(db).steps();
      case LOOKUP -> new LookupPlan(db).steps();
      case CHANGES -> new PastPlan(db).changes();
      case AS_KNOWN_AT -> new PastPlan(db).asKnownAt();
      case OBSERVATIONS -> new ObservationsPlan(db).steps();
      case REBUILD -> new RebuildPlan(db).steps();
      case UNDO -> new UndoPlan(db).steps();
      case CORRECT -> new CorrectionPlan(db).steps();
      case REMOVE -> new RemovalPlan(db).steps();
      case ERASE -> new ErasePlan(db).steps();
    };
  }
}
