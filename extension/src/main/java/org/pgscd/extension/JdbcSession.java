package org.pgscd.extension;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.catalog.Session;

/** The engine's session when it runs in the installer. */
final class JdbcSession extends Session {
  private final Jdbc jdbc;
  private final Consumer<ServerMessage> notices;

  JdbcSession(Jdbc jdbc, Consumer<ServerMessage> notices) {
    this.jdbc = jdbc;
    this.notices = notices;
  }

  @Override
  protected List<List<@Nullable String>> rows(String query, String... parameters)
      throws SQLException {
    try (PreparedStatement statement = jdbc.prepare(query, (Object[]) parameters);
        ResultSet result = statement.executeQuery()) {
      List<List<@Nullable String>> rows = new ArrayList<>();
      while (result.next()) {
        List<@Nullable String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row);
      }
      ServerMessage.relay(statement.getWarnings(), notices);
      return rows;
    }
  }
}
