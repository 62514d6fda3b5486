package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.ParentCommand;

/** A command that works on one connection. */
abstract class DatabaseCommand implements Callable<Integer> {
  @ParentCommand private Scd scd;

  abstract Outcome run(Database database, Jdbc jdbc) throws SQLException, IOException;

  @Override
  public final Integer call() throws SQLException, IOException {
    Database database = scd.database();
    try (Connection connection = database.connect()) {
      return output().print(run(database, new Jdbc(connection)));
    }
  }

  final Output output() {
    return scd.output();
  }

  /** The dimensions that were named, else those that the role itself owns. */
  static List<String> orOwn(Jdbc jdbc, List<String> named) throws SQLException {
    Installation.requireCurrent(jdbc);
    List<String> dimensions =
        !named.isEmpty() ? named : jdbc.texts("SELECT unnest(scd._own_dimensions())");
    if (dimensions.isEmpty()) {
      throw Failure.refused(
          "this role owns no dimension",
          "Declare one with \"scd apply\", or name one that \"scd status\" lists.");
    }
    return dimensions;
  }

  /** Runs a query that may take long, which Ctrl-C cancels, and passes its notices on. */
  final List<Map<String, @Nullable Object>> watched(
      Jdbc jdbc, String activity, String query, @Nullable Object... parameters)
      throws SQLException {
    try (PreparedStatement call = jdbc.prepare(query, parameters);
        Watch watch = new Watch(call, activity, output())) {
      List<Map<String, @Nullable Object>> rows = Jdbc.rows(call);
      watch.clear();
      return rows;
    }
  }

  /** Until the transaction ends, times are read and shown in the dimension's zone. */
  static void enterTimeZone(Jdbc jdbc, String dimension) throws SQLException {
    jdbc.rows(
        "SELECT set_config('TimeZone', (scd._lookup(?, current_schemas(true))).time_zone, true)",
        dimension);
  }

  static void requireTime(Jdbc jdbc, @Nullable String asOf) {
    requireCast(
        jdbc,
        asOf,
        "timestamptz",
        "--as-of " + asOf + " is not a time",
        "Write it as 2024-01-31, or as \"2024-01-31 18:00+01\".");
  }

  static void requireKey(Jdbc jdbc, String key) {
    requireCast(jdbc, key, "jsonb", "KEY is not JSON", "Write it as '{\"customer_id\": 7}'.");
  }

  /** A typing mistake is one of usage, and not a failed run. */
  static void requireCast(
      Jdbc jdbc, @Nullable String typed, String type, String message, String hint) {
    try {
      jdbc.rows("SELECT ?::text::" + type, typed);
    } catch (SQLException e) {
      throw Failure.usage(message, hint);
    }
  }

  static void requireAtLeast(int least, String option, int given) {
    if (given < least) {
      throw Failure.usage(option + " " + given + " is too small", "Give " + least + " or more.");
    }
  }

  static String label(Jdbc jdbc, String dimension) throws SQLException {
    return jdbc.text("SELECT (scd._lookup(?, current_schemas(true))).dimension", dimension)
        .orElseThrow();
  }
}
