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
import org.pgscd.engine.sql.Variables;

/**
 * What the SQL functions ask of a dimension, with the arguments that they pass. Each is named as
 * {@code scd._perform} names it.
 */
public enum Operation {
  MERGE("started_at as_of dry_run force"),
  PREVIEW("as_of dry_run force blank_row"),
  EXPLAIN(""),
  VALIDATE(""),
  PRUNE("before"),
  INFER("fact link"),
  LOOKUP("link seen_run"),
  CHANGES("run first_load restored"),
  AS_KNOWN_AT("at restored"),
  OBSERVATIONS("key"),
  REBUILD("started_at undone force remove whole_row"),
  UNDO("started_at undone remove whole_row"),
  CORRECT("started_at undone key values columns at"),
  REMOVE("started_at undone key whole_row restored stored_columns"),
  ERASE("key columns replacement blank_uncarried uncarried_differ");

  private final String arguments;

  Operation(String arguments) {
    this.arguments = arguments;
  }

  public boolean readsSource() {
    return this == MERGE || this == PREVIEW || this == EXPLAIN;
  }

  /**
   * The plan. Only those that {@link #readsSource} call for the source.
   *
   * @param printer lays out a merge for {@link #EXPLAIN}
   */
  public Step plan(
      Dimension dimension, @Nullable SourceTable source, Function<Step, String> printer) {
    DimensionSql db = new DimensionSql(dimension, readsSource() ? source : null);
    Step plan =
        switch (this) {
          case MERGE -> new MergePlan(db, requireNonNull(source)).merge();
          case PREVIEW -> new MergePlan(db, requireNonNull(source)).preview();
          case EXPLAIN -> asText(printer.apply(MERGE.plan(dimension, source, printer)));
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
    return Variables.checked(plan, List.of(arguments.split(" ")));
  }

  private static Step asText(String script) {
    return new Step.Return("SELECT " + Sql.literal(script) + " AS sql");
  }
}
