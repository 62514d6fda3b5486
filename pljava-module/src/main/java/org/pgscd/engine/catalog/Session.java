package org.pgscd.engine.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Document;
import org.pgscd.engine.definition.SqlState;

/**
 * The engine's one way to the database. Generated SQL travels as a value, to functions that run it,
 * because PL/Java's driver would alter its text; and every result comes back as text.
 *
 * @param notices takes what the server says along the way; inside the server, that goes to the
 *     client
 */
public record Session(Connection connection, @Nullable Consumer<SQLWarning> notices) {

  /** Runs a statement, and returns its row count. */
  public long execute(String statement) throws SQLException {
    return Long.parseLong(requireNonNull(value("SELECT scd._execute(?)::text", statement)));
  }

  /** The columns of a query's first row, which are all null if it has none. */
  public Document evaluate(String query) throws SQLException {
    return pairs("SELECT key, value FROM pg_catalog.jsonb_each_text(scd._evaluate(?))", query);
  }

  public boolean holds(String condition) throws SQLException {
    return evaluate("SELECT (" + condition + ") IS TRUE AS holds").isTrue("holds");
  }

  /** Sends a notice or a warning, or throws the error as PostgreSQL's own. */
  public void raise(SqlState state, String message, @Nullable String detail, String hint)
      throws SQLException {
    value(
        "SELECT scd._raise(?, ?, nullif(?, ''), ?)::text",
        state.code(),
        message,
        requireNonNullElse(detail, ""),
        hint);
  }

  /** A query whose rows are names and values. */
  public Document pairs(String query, String... parameters) throws SQLException {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (List<@Nullable String> row : rows(query, parameters)) {
      values.put(requireNonNull(row.get(0)), row.get(1));
    }
    return new Document(values);
  }

  @Nullable String value(String query, String... parameters) throws SQLException {
    List<List<@Nullable String>> rows = rows(query, parameters);
    return rows.isEmpty() ? null : rows.get(0).get(0);
  }

  List<List<@Nullable String>> rows(String query, String... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      List<List<@Nullable String>> rows = new ArrayList<>();
      try (ResultSet result = statement.executeQuery()) {
        int width = result.getMetaData().getColumnCount();
        while (result.next()) {
          List<@Nullable String> row = new ArrayList<>();
          for (int i = 1; i <= width; i++) {
            row.add(result.getString(i));
          }
          rows.add(row);
        }
      }
      if (notices != null && statement.getWarnings() != null) {
        notices.accept(statement.getWarnings());
      }
      return rows;
    }
  }
}
