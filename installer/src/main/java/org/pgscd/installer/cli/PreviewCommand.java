package org.pgscd.installer.cli;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "preview",
    description = "Show what a merge would change, and change nothing.",
    footer = {"  scd preview dim_customer", "  scd preview dim_customer --force --json"})
final class PreviewCommand extends ListingCommand {
  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description = "The run's time. Without an offset it is in the dimension's time_zone.")
  private @Nullable String asOf;

  @Option(names = "--force", description = "Show a merge that a guard would refuse.")
  private boolean force;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    requireTime(jdbc, asOf);
    return list(jdbc, "A merge of %s would write", null, asOf, force);
  }
}
