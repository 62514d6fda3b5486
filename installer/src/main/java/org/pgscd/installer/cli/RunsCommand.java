package org.pgscd.installer.cli;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "runs",
    description = "List the latest runs, with the numbers that changes and undo take.",
    footer = "  scd runs dim_customer --limit 50")
final class RunsCommand extends DatabaseCommand {

  @Parameters(paramLabel = "DIMENSION", description = "Default: all that this role may see.")
  private List<String> dimensions = List.of();

  @Option(names = "--limit", paramLabel = "N", description = "How many. Default: 20.")
  private int limit = 20;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    requireAtLeast(1, "--limit", limit);
    Installation.requireCurrent(jdbc);
    List<Map<String, @Nullable Object>> runs =
        jdbc.rows(
            "SELECT * FROM scd._runs(?::text[], ?, current_schemas(true))",
            dimensions.toArray(String[]::new),
            limit);
    return new Outcome(
        true,
        runs.isEmpty()
            ? "This role sees no runs."
            : TextTable.of(runs.stream().map(RunsCommand::summary).toList()),
        Map.of("runs", runs));
  }

  private static Map<String, @Nullable Object> summary(Map<String, @Nullable Object> run) {
    Map<String, @Nullable Object> shown = new LinkedHashMap<>(run);
    shown.put("started_at", String.valueOf(run.get("started_at")).replaceFirst("\\.\\d+", ""));
    shown.remove("note");
    shown.put("note", note(run));
    shown
        .keySet()
        .removeAll(
            Set.of(
                "run_time", "seconds", "run_by", "undone_by", "in_journal", "error_code", "error"));
    return shown;
  }

  private static String note(Map<String, @Nullable Object> run) {
    if (run.get("error") instanceof String error) {
      return error.lines().findFirst().orElse("");
    }
    if (run.get("undone_by") != null) {
      return "undone by run " + run.get("undone_by");
    }
    return Objects.toString(
        run.get("note"), Objects.equals(run.get("in_journal"), true) ? "" : "not in the journal");
  }
}
