package org.pgscd.installer.cli;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Model.ArgSpec;

/** One run of a command: its arguments, and a connection once it needs one. */
final class Call implements AutoCloseable {
  private final Scd scd;
  private final Map<Argument, ArgSpec> arguments;
  private @Nullable Database database;
  private @Nullable Jdbc jdbc;

  Call(Scd scd, Map<Argument, ArgSpec> arguments) {
    this.scd = scd;
    this.arguments = arguments;
  }

  Output output() {
    return scd.output();
  }

  List<Argument> arguments() {
    return List.copyOf(arguments.keySet());
  }

  /** It is null if it was not given, or if the command does not take it. */
  <T> @Nullable T value(Argument argument, Class<T> type) {
    ArgSpec spec = arguments.get(argument);
    return spec == null ? null : type.cast(spec.getValue());
  }

  @Nullable String text(Argument argument) {
    return value(argument, String.class);
  }

  boolean has(Argument flag) {
    return Objects.equals(value(flag, Boolean.class), true);
  }

  String[] names(Argument argument) {
    return Objects.requireNonNullElse(value(argument, String[].class), new String[0]);
  }

  Database database() {
    database = database == null ? scd.database() : database;
    return database;
  }

  /** Connects if need be, and has the server check the arguments. */
  Jdbc jdbc() throws SQLException {
    if (jdbc == null) {
      jdbc = new Jdbc(database().connect());
      for (Argument argument : arguments()) {
        Object value = value(argument, Object.class);
        if (value != null) {
          argument.check(jdbc, value);
        }
      }
    }
    return jdbc;
  }

  /** The same for a command that needs this release to be installed. */
  Jdbc installed() throws SQLException {
    Installation.requireCurrent(jdbc());
    return jdbc();
  }

  /** The dimensions that were named, else those that the role itself owns. */
  String[] dimensions() throws SQLException {
    String[] named = names(Argument.DIMENSIONS);
    String[] dimensions =
        named.length > 0
            ? named
            : installed().texts("SELECT unnest(scd._own_dimensions())").toArray(String[]::new);
    Failure.refuseIf(
        dimensions.length == 0,
        "this role owns no dimension",
        "Declare one with \"scd apply\", or name one that \"scd status\" lists.");
    return dimensions;
  }

  /** Runs a query that may take long, which Ctrl-C cancels, and passes its notices on. */
  List<Map<String, @Nullable Object>> watched(
      String activity, String query, @Nullable Object... parameters) throws SQLException {
    try (PreparedStatement statement = jdbc().prepare(query, parameters);
        Watch watch = new Watch(statement, activity, output())) {
      List<Map<String, @Nullable Object>> rows = Jdbc.rows(statement);
      watch.clear();
      return rows;
    }
  }

  /**
   * Until the transaction ends, times are read and shown in a dimension's zone. Returns its label.
   */
  static String enter(Jdbc jdbc, @Nullable String dimension) throws SQLException {
    return jdbc.text(
            "SELECT dimension, set_config('TimeZone', time_zone, true) FROM scd._lookup(?, current_schemas(true))",
            dimension)
        .orElseThrow();
  }

  @Override
  public void close() throws SQLException {
    if (jdbc != null) {
      jdbc.connection().close();
    }
  }
}
