package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import org.pgscd.installer.deploy.Uninstaller;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "uninstall",
    description = "Remove pgscd from a database. Dimension tables stay.",
    footer = "  scd uninstall --force")
final class UninstallCommand extends DatabaseCommand {
  @Option(names = "--force", description = "Even while dimensions are declared.")
  private boolean force;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException, IOException {
    Uninstaller.Kept kept = new Uninstaller(jdbc).uninstall(force);
    return new Outcome(
        true,
        "Removed pgscd. Dimension tables stay."
            + line("So do their ledgers, which a later install resumes with: ", kept.ledgers())
            + line(
                "So do their journals, which hold the values that runs replaced: ",
                kept.journals()),
        Map.of("ledgers", kept.ledgers(), "journals", kept.journals()));
  }

  private static String line(String opening, List<String> tables) {
    return tables.isEmpty() ? "" : "\n" + opening + String.join(", ", tables);
  }
}
