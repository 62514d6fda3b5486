package org.pgscd.engine.sql;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.SqlState;

/**
 * One step of a plan. Its SQL may refer to variables: the arguments, and what earlier steps set. No
 * variable is ever NULL.
 */
public sealed interface Step {
  Step NONE = of();

  /** A step that sends one statement. */
  sealed interface Single extends Step {
    String sql();
  }

  /** Runs a statement, and adds its row count to the counter if one is named. */
  record Run(String comment, String sql, @Nullable String counter) implements Single {
    public Run(String comment, String sql) {
      this(comment, sql, null);
    }
  }

  /** Puts a query's rows, and no others, in a work table that lasts until commit. */
  record Fill(String comment, String table, String sql) implements Single {}

  /** Sets a variable from each column of a query's only row. */
  record Let(String comment, String sql) implements Single {}

  /** Refuses or warns if a query gives a row, whose one column is named detail. */
  record Raise(SqlState state, String message, String sql, String hint) implements Single {
    /** The call that does so. */
    public String call() {
      return "scd._raise('%s', %s, detail,\n  %s)"
          .formatted(state.code(), Sql.literal(message), Sql.literal(hint));
    }
  }

  /** Ends the plan with the query that gives its result. No row of that passes through Java. */
  record Return(String sql) implements Single {}

  /** Takes a step if a SQL condition holds. */
  record When(String condition, Step then) implements Step {}

  /**
   * The same for a step that a printed plan only names.
   *
   * @param needed whether the result depends on it, so that such a plan must stop there
   */
  record Aside(String comment, When branch, boolean needed) implements Step {}

  /** Takes steps in their order. */
  non-sealed interface Sequence extends Step {
    List<? extends Step> steps();
  }

  static Step of(Step... steps) {
    return of(List.of(steps));
  }

  static Step of(List<? extends Step> steps) {
    return (Sequence) () -> steps;
  }

  default boolean isEmpty() {
    return this instanceof Sequence sequence && sequence.steps().stream().allMatch(Step::isEmpty);
  }

  /** The condition is a template with no terms. */
  static When when(String condition, Step... steps) {
    return new When(Template.of(condition).toString(), of(steps));
  }

  static When when(String condition, Supplier<Step> planner) {
    return when(condition, new Deferred(planner));
  }

  /** A saving or a check. A sound dimension gets the same result without it. */
  static Step aside(String comment, String condition, Supplier<Step> planner) {
    return new Aside(comment, when(condition, planner), false);
  }

  /** Steps that few runs need. */
  static Step rare(String comment, String condition, Supplier<Step> planner) {
    return new Aside(comment, when(condition, planner), true);
  }
}
