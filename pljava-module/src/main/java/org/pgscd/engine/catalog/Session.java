package org.pgscd.engine.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.SqlState;

/**
 * The engine's one way to the database. Generated SQL travels as a value, to functions that run it,
 * so that no driver reads a user's names as syntax; and every result comes back as text.
 */
public abstract class Session {

  /** Runs one of the engine's own queries, in which each ? is a text parameter. */
  protected abstract List<List<@Nullable String>> rows(String query, String... parameters)
      throws SQLException;

  /** Runs a statement, and returns its row count. */
  public final long execute(String statement) throws SQLException {
    return Long.parseLong(requireNonNull(value("SELECT scd._execute(?)::text", statement)));
  }

  public final void fill(String workTable, String query) throws SQLException {
    value("SELECT scd._fill(?, ?)::text", workTable, query);
  }

  /** The columns of a query's first row, which are all null if it has none. */
  public final Document evaluate(String query) throws SQLException {
    return pairs("SELECT key, value FROM pg_catalog.jsonb_each_text(scd._evaluate(?))", query);
  }

  public final boolean holds(String condition) throws SQLException {
    return evaluate("SELECT (" + condition + ") IS TRUE AS holds").isTrue("holds");
  }

  /** Sends a notice or a warning, or throws the error as PostgreSQL's own. */
  public final void raise(SqlState state, String message, @Nullable String detail, String hint)
      throws SQLException {
    value(
        "SELECT scd._raise(?, ?, nullif(?, ''), ?)::text",
        state.code(),
        message,
        requireNonNullElse(detail, ""),
        hint);
  }

  /** A query whose rows are names and values. */
  public final Document pairs(String query, String... parameters) throws SQLException {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (List<@Nullable String> row : rows(query, parameters)) {
      values.put(requireNonNull(row.get(0)), row.get(1));
    }
    return new Document(values);
  }

  final @Nullable String value(String query, String... parameters) throws SQLException {
    List<List<@Nullable String>> rows = rows(query, parameters);
    return rows.isEmpty() ? null : rows.get(0).get(0);
  }
}
