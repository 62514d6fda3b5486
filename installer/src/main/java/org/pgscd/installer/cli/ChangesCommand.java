package org.pgscd.installer.cli;

import java.sql.SQLException;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "changes",
    description = "Show what a past run changed.",
    footer = {"  scd changes dim_customer 42", "  scd changes dim_customer 42 --json"})
final class ChangesCommand extends ListingCommand {
  @Parameters(index = "1", paramLabel = "RUN", description = "Its number, from \"scd runs\".")
  private long run;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    return list(jdbc, "Run " + run + " of %s wrote", run, null, false);
  }
}
