package org.pgscd.engine.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.SqlState;

/**
 * One step of a plan. Its SQL may refer to variables: the arguments, and what earlier steps set.
 */
public sealed interface Step {
  /** Runs a statement, and adds its row count to the counter if one is named. */
  record Run(String comment, String sql, @Nullable String counter) implements Step {
    public Run(String comment, String sql) {
      this(comment, sql, null);
    }
  }

  /** Sets a variable from each column of a query's only row. */
  record Let(String comment, String sql) implements Step {}

  /** Runs steps if a SQL condition holds. */
  record When(String condition, List<Step> steps) implements Step {
    public When(String condition, Step... steps) {
      this(condition, List.of(steps));
    }
  }

  /** Refuses or warns if a query gives a row, whose one column is named detail. */
  record Raise(SqlState state, String message, String query, String hint) implements Step {}

  /** Ends the plan with the query that gives its result. No row of that passes through Java. */
  record Return(String query) implements Step {}
}
