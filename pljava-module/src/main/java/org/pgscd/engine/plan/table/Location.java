package org.pgscd.engine.plan.table;

import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;

/** Where a dimension's rows lie, and so where the statements that touch them run. */
public interface Location {
  /** A table as such a statement names it. */
  default String table(TableName name) {
    return Sql.name(name);
  }

  default String workTable(String name) {
    return "pg_temp." + name;
  }

  /** Such a table as a literal, for a variable that stands for it. */
  default String asValue(String table) {
    return Sql.literal(table);
  }

  /** A statement, whose row count is added to the counter if one is named. */
  default Step run(String comment, String statement, @Nullable String counter) {
    return new Step.Run(comment, statement, counter);
  }

  default Step fill(String comment, String table, String query) {
    return new Step.Fill(comment, table, query);
  }

  /** Sets variables from a statement whose one row has counts. */
  default Step count(String comment, String statement) {
    return new Step.Let(comment, statement);
  }

  /** A query's rows, which have those columns, as a query that may also read schema scd. */
  default String rows(CharSequence query, Columns columns) {
    return query.toString();
  }

  /** A subquery with the key's columns, less any row that does not belong where it runs. */
  default String own(String rows) {
    return rows;
  }

  /** What comes before a plan's first statement. */
  default Step enter() {
    return Step.NONE;
  }

  /** Ends a plan with a query, which may read work tables through {@link #rows}. */
  default Step leave(String result) {
    return new Step.Return(result);
  }

  /** For a plan that has no result. */
  default Step dropWorkTables() {
    return Step.NONE;
  }

  /** The server that the caller is connected to. */
  record Here() implements Location {}
}
