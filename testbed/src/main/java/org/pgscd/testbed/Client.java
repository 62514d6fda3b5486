package org.pgscd.testbed;

import static java.util.Objects.requireNonNullElse;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.pgscd.extension.Declarations;
import org.pgscd.extension.Jdbc;
import org.pgscd.extension.ServerMessage;
import org.pgscd.installer.connection.Database;

/** A SQL client that can also declare dimensions on the portable host, as "scd apply" does. */
public class Client implements AutoCloseable {
  private final Jdbc jdbc;
  private final List<ServerMessage> notices = new ArrayList<>();

  public Client(String url) {
    jdbc = new Jdbc(new Database(url, Map.of()).connect());
  }

  public Jdbc jdbc() {
    return jdbc;
  }

  /** Runs statements, and returns the rows of those that give any, as "a | b". */
  public List<String> run(String sql) throws SQLException {
    if (!sql.contains("scd.define(")) {
      return execute(sql);
    }
    Declarations declarations = new Declarations(jdbc, notices::add);
    jdbc.connection().setAutoCommit(false);
    try {
      declarations.openQueue();
      List<String> rows = execute(sql);
      declarations.carryOutQueued();
      jdbc.connection().commit();
      return rows;
    } finally {
      jdbc.connection().rollback();
      jdbc.connection().setAutoCommit(true);
    }
  }

  /** The only row of a query. */
  public String one(String sql) throws SQLException {
    List<String> rows = run(sql);
    if (rows.size() != 1) {
      throw new IllegalStateException("not one row: " + rows);
    }
    return rows.get(0);
  }

  /** Our notices and warnings since this was last called. */
  public List<ServerMessage> takeNotices() {
    List<ServerMessage> taken = List.copyOf(notices);
    notices.clear();
    return taken;
  }

  private List<String> execute(String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = jdbc.connection().createStatement()) {
      statement.setEscapeProcessing(false);
      for (boolean more = statement.execute(sql);
          more || statement.getUpdateCount() >= 0;
          more = statement.getMoreResults()) {
        if (more) {
          read(statement.getResultSet(), rows);
        }
      }
      ServerMessage.relay(statement.getWarnings(), notices::add);
    }
    return rows;
  }

  private static void read(ResultSet result, List<String> rows) throws SQLException {
    ResultSetMetaData columns = result.getMetaData();
    while (!columns.getColumnTypeName(1).equals("void") && result.next()) {
      StringJoiner row = new StringJoiner(" | ");
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        row.add(requireNonNullElse(result.getString(i), "NULL"));
      }
      rows.add(row.toString());
    }
  }

  @Override
  public void close() throws SQLException {
    jdbc.connection().close();
  }
}
