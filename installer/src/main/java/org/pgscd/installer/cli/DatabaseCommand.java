package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;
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
    Installation.require(jdbc);
    List<String> dimensions =
        !named.isEmpty() ? named : jdbc.texts("SELECT unnest(scd._own_dimensions())");
    if (dimensions.isEmpty()) {
      throw Failure.refused(
          "this role owns no dimension",
          "Declare one with \"scd apply\", or name one that \"scd status\" lists.");
    }
    return dimensions;
  }

  static String label(Jdbc jdbc, String dimension) throws SQLException {
    return jdbc.text("SELECT (scd._lookup(?, current_schemas(true))).dimension", dimension)
        .orElseThrow();
  }
}
