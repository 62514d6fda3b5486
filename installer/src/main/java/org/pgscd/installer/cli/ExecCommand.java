package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.pgscd.extension.Declarations;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** It polls, since LISTEN does not pass a pooler. */
@Command(
    name = "exec",
    description =
        "Run a command, carry out this role's declarations as they are filed, and exit as the command does.",
    footer = "  scd exec -- dbt build")
final class ExecCommand implements Callable<Integer> {
  @ParentCommand private Scd scd;

  @Parameters(
      arity = "1..*",
      paramLabel = "COMMAND",
      description = "The command and its arguments, after --.")
  private List<String> command = List.of();

  @Override
  public Integer call() throws SQLException, InterruptedException {
    Connection connection = scd.database().connect();
    try {
      Installation.requireCurrent(new Jdbc(connection));
      Process process = start();
      Signals.passOnTo(process);
      for (boolean ended = false; !ended; ) {
        ended = process.waitFor(200, TimeUnit.MILLISECONDS);
        try {
          connection = connection.isClosed() ? scd.database().connect() : connection;
          carryOutFiled(new Jdbc(connection));
        } catch (SQLException | Failure e) {
          // The command goes on, and the server may come back.
          scd.output().tell(e.getMessage() + "\nTrying again.");
          process.waitFor(5, TimeUnit.SECONDS);
        }
      }
      return process.exitValue();
    } finally {
      connection.close();
    }
  }

  private Process start() {
    ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
    // The dbt package waits for its declarations only where someone will carry them out.
    builder.environment().put("SCD_EXEC", "1");
    try {
      return builder.start();
    } catch (IOException e) {
      throw Failure.usage(
          "cannot run " + command.get(0), "Check its name, and that it is on the PATH.");
    }
  }

  private void carryOutFiled(Jdbc jdbc) throws SQLException {
    Declarations declarations = new Declarations(jdbc, scd.output()::notice);
    while (jdbc.holds("EXISTS (SELECT FROM scd._filing WHERE error IS NULL)")) {
      jdbc.inTransaction(() -> declarations.carryOutFiled().ifPresent(scd.output()::refusal));
    }
  }
}
