package org.pgscd.engine.sql;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.SqlState;

/**
 * One step of a plan. Its SQL may refer to variables: the arguments, and what earlier steps set. No
 * variable is ever NULL, so reading one that is unset is an error.
 */
public sealed interface Step {
  /** Runs a statement, and adds its row count to the counter if one is named. */
  record Run(String comment, String sql, @Nullable String counter) implements Step {
    public Run(String comment, Object sql) {
      this(comment, sql.toString(), null);
    }
  }

  /** Puts a query's rows, and no others, in a work table that lasts until commit. */
  record Fill(String comment, String table, String query) implements Step {}

  /** Sets a variable from each column of a query's only row. */
  record Let(String comment, String sql) implements Step {
    public Let(String comment, Template sql) {
      this(comment, sql.toString());
    }
  }

  /** Runs steps if a SQL condition holds. */
  record When(String condition, List<Step> steps) implements Step {}

  /**
   * The same for steps that a printed plan only names.
   *
   * @param needed whether the result depends on them, so that such a plan must stop there
   */
  record Aside(String comment, When branch, boolean needed) implements Step {}

  /** Refuses or warns if a query gives a row, whose one column is named detail. */
  record Raise(SqlState state, String message, String query, String hint) implements Step {}

  /** Ends the plan with the query that gives its result. No row of that passes through Java. */
  record Return(String query) implements Step {
    public Return(Template query) {
      this(query.toString());
    }
  }

  /** The condition is a template with no terms. */
  static When when(String condition, Step... steps) {
    return when(condition, List.of(steps));
  }

  /** A saving or a check. A sound dimension gets the same result without it. */
  static Aside aside(String comment, String condition, Supplier<List<Step>> planner) {
    return new Aside(comment, when(condition, new Deferred(planner)), false);
  }

  /** Steps that few runs need. */
  static Aside rare(String comment, String condition, Supplier<List<Step>> planner) {
    return new Aside(comment, when(condition, new Deferred(planner)), true);
  }

  static When when(String condition, List<Step> steps) {
    return new When(Template.of(condition).toString(), steps);
  }
}
