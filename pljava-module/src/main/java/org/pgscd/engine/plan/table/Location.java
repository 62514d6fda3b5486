package org.pgscd.engine.plan.table;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.TableName;
import org.pgscd.engine.sql.Columns;
import org.pgscd.engine.sql.Sql;
import org.pgscd.engine.sql.Step;
import org.pgscd.engine.sql.WorkTable;

/** Where a dimension's rows lie, and so where the statements that touch them run. */
public interface Location {
  /** A table as such a statement names it. */
  String table(TableName name);

  String workTable(String name);

  /** Such a table as a literal, for a variable that stands for it. */
  String asValue(String table);

  /** A statement, whose row count is added to the counter if one is named. */
  Step run(String comment, String statement, @Nullable String counter);

  Step fill(String comment, WorkTable table, String query);

  /** Sets variables from a statement whose one row has those counts. */
  Step count(String comment, String statement, List<String> names);

  /** A query's rows, which have those columns, as a query that may also read schema scd. */
  String rows(String query, Columns columns);

  /** A subquery with the key's columns, less any row that does not belong where it runs. */
  String own(String rows);

  /** The steps that come before a plan's first statement. */
  List<Step> enter();

  /** The steps that end a plan with a query, which may read work tables through {@link #rows}. */
  List<Step> leave(String result);

  /** The server that the caller is connected to. */
  record Here() implements Location {
    @Override
    public String table(TableName name) {
      return Sql.name(name);
    }

    @Override
    public String workTable(String name) {
      return "pg_temp." + name;
    }

    @Override
    public String asValue(String table) {
      return Sql.literal(table);
    }

    @Override
    public Step run(String comment, String statement, @Nullable String counter) {
      return new Step.Run(comment, statement, counter);
    }

    @Override
    public Step fill(String comment, WorkTable table, String query) {
      return new Step.Fill(comment, table.name(), query);
    }

    @Override
    public Step count(String comment, String statement, List<String> names) {
      return new Step.Let(comment, statement);
    }

    @Override
    public String rows(String query, Columns columns) {
      return query;
    }

    @Override
    public String own(String rows) {
      return rows;
    }

    @Override
    public List<Step> enter() {
      return List.of();
    }

    @Override
    public List<Step> leave(String result) {
      return List.of(new Step.Return(result));
    }
  }
}
