package org.pgscd.extension;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Short forms for the installer's own queries. */
public record Jdbc(Connection connection) {

  /** Statements to run together. */
  public interface Work {
    void run() throws SQLException;
  }

  /** Runs work in the transaction that is open, else in one of its own. */
  public void inTransaction(Work work) throws SQLException {
    if (!connection.getAutoCommit()) {
      work.run();
      return;
    }
    connection.setAutoCommit(false);
    try {
      work.run();
      connection.commit();
    } finally {
      if (!connection.isClosed()) {
        connection.rollback();
        connection.setAutoCommit(true);
      }
    }
  }

  /** Runs work in a savepoint, and undoes it if it fails. */
  public Optional<SQLException> failureOf(Work work) throws SQLException {
    Savepoint before = connection.setSavepoint();
    try {
      work.run();
      connection.releaseSavepoint(before);
      return Optional.empty();
    } catch (SQLException e) {
      connection.rollback(before);
      return Optional.of(e);
    }
  }

  /** A pooler greets us with a process id of its own making. */
  public boolean isPooled() throws SQLException {
    return holds(
        "pg_catalog.pg_backend_pid() OPERATOR(pg_catalog.<>) ?",
        connection.unwrap(PGConnection.class).getBackendPID());
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  public List<Map<String, @Nullable Object>> rows(String query, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = prepare(query, parameters)) {
      return rows(statement);
    }
  }

  public PreparedStatement prepare(String query, @Nullable Object... parameters)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(query);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }

  /** Numbers and booleans stay what they are, and every other value is the server's text. */
  public static List<Map<String, @Nullable Object>> rows(PreparedStatement statement)
      throws SQLException {
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    if (!statement.execute()) {
      return rows;
    }
    try (ResultSet result = statement.getResultSet()) {
      ResultSetMetaData columns = result.getMetaData();
      while (result.next()) {
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
          Object value = result.getObject(i);
          row.put(
              columns.getColumnLabel(i),
              value instanceof Number || value instanceof Boolean ? value : result.getString(i));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** The values in the first column that are not NULL. */
  public List<String> texts(String query, @Nullable Object... parameters) throws SQLException {
    List<String> texts = new ArrayList<>();
    for (Map<String, @Nullable Object> row : rows(query, parameters)) {
      Object first = row.values().iterator().next();
      if (first != null) {
        texts.add(first.toString());
      }
    }
    return texts;
  }

  public Optional<String> text(String query, @Nullable Object... parameters) throws SQLException {
    return texts(query, parameters).stream().findFirst();
  }

  public boolean holds(String condition, @Nullable Object... parameters) throws SQLException {
    return text("SELECT 1 WHERE " + condition, parameters).isPresent();
  }

  public boolean isSuperuser() throws SQLException {
    return holds("current_setting('is_superuser')::boolean");
  }
}
