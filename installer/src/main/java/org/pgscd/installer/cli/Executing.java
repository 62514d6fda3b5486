package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.pgscd.extension.Declarations;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Jdbc;

/** The command exec. It polls, since LISTEN does not pass a pooler. */
final class Executing {
  private Executing() {}

  static Outcome run(Call call) throws SQLException, InterruptedException {
    Connection connection = call.installed().connection();
    Process process = start(call.names(Argument.COMMAND));
    Signals.passOnTo(process);
    for (boolean ended = false; !ended; ) {
      ended = process.waitFor(200, TimeUnit.MILLISECONDS);
      try {
        connection = connection.isClosed() ? call.database().connect() : connection;
        carryOutFiled(new Jdbc(connection), call.output());
      } catch (SQLException | Failure e) {
        // The command goes on, and the server may come back.
        call.output().tell(e.getMessage() + "\nTrying again.");
        process.waitFor(5, TimeUnit.SECONDS);
      }
    }
    connection.close();
    return new Outcome(process.exitValue(), "", Map.of());
  }

  private static Process start(String[] command) {
    ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
    // The dbt package waits for its declarations only where someone will carry them out.
    builder.environment().put("SCD_EXEC", "1");
    try {
      return builder.start();
    } catch (IOException e) {
      throw Failure.usage(
          "cannot run " + command[0], "Check its name, and that it is on the PATH.");
    }
  }

  private static void carryOutFiled(Jdbc jdbc, Output output) throws SQLException {
    Declarations declarations = new Declarations(jdbc, output::notice);
    while (jdbc.holds("EXISTS (SELECT FROM scd._filing WHERE error IS NULL)")) {
      jdbc.inTransaction(() -> declarations.carryOutFiled().ifPresent(output::refusal));
    }
  }
}
