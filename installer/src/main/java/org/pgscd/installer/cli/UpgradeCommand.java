package org.pgscd.installer.cli;

import java.io.IOException;
import java.sql.SQLException;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import org.pgscd.installer.deploy.Deployer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "upgrade",
    description = "Bring a database to this installer's release.",
    footer = {"  scd upgrade --dry-run", "  scd upgrade"})
final class UpgradeCommand extends DatabaseCommand {
  @Option(names = "--dry-run", description = "Print what would run, and change nothing.")
  private boolean dryRun;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException, IOException {
    if (Installation.findEmptied(jdbc).isEmpty()) {
      Installation.require(jdbc);
    }
    return InstallCommand.describe(new Deployer(database, jdbc).deploy(null, dryRun));
  }
}
