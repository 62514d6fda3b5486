package org.pgscd.installer.cli;

import com.google.gson.JsonParser;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "validate",
    description = "Look for damage in the history of dimensions. Exits with 1 if there is any.",
    footer = "  scd validate dim_customer")
final class ValidateCommand extends DatabaseCommand {
  @Parameters(paramLabel = "DIMENSION", description = "Default: those that this role owns.")
  private List<String> dimensions = List.of();

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    List<String> checked = new ArrayList<>();
    List<Map<String, @Nullable Object>> problems = new ArrayList<>();
    for (String dimension : orOwn(jdbc, dimensions)) {
      String label = label(jdbc, dimension);
      checked.add(label);
      problems.addAll(
          jdbc.rows("SELECT ?::text AS dimension, * FROM scd.validate(?)", label, dimension));
    }
    problems.forEach(
        problem -> problem.put("key", JsonParser.parseString(String.valueOf(problem.get("key")))));
    return new Outcome(
        problems.isEmpty(),
        problems.isEmpty() ? "Consistent: " + String.join(", ", checked) : TextTable.of(problems),
        Map.of("dimensions", checked, "problems", problems));
  }
}
