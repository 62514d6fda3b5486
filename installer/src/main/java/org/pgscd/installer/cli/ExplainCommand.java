package org.pgscd.installer.cli;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Print the SQL that a merge runs.",
    footer = "  scd explain dim_customer | less")
final class ExplainCommand extends DatabaseCommand {
  @Parameters(paramLabel = "DIMENSION", description = "Default: those that this role owns.")
  private List<String> dimensions = List.of();

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    Map<String, String> plans = new LinkedHashMap<>();
    for (String dimension : orOwn(jdbc, dimensions)) {
      plans.put(
          label(jdbc, dimension), jdbc.text("SELECT scd.explain(?)", dimension).orElseThrow());
    }
    return new Outcome(true, String.join("\n\n", plans.values()), Map.of("plans", plans));
  }
}
