package org.pgscd.installer.cli;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = "Show the release, the host, and how each dimension and fact table last fared.",
    footer = {"  scd status --json", "  scd status --check --max-age 26h"})
final class StatusCommand extends DatabaseCommand {
  @Parameters(paramLabel = "NAME", description = "Dimensions or fact tables. Default: all.")
  private List<String> named = List.of();

  @Option(
      names = "--check",
      description =
          "Exit with 1 if one failed, was skipped, rejected rows, has a pg_cron job that is off or fails, or cannot be seen by this role.")
  private boolean check;

  @Option(
      names = "--max-age",
      paramLabel = "AGE",
      description =
          "With --check: also if a dimension has had no successful merge for so long, as in 26h.")
  private @Nullable String maxAge;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    if (maxAge != null && !check) {
      throw Failure.usage("--max-age has no effect without --check", "Add --check.");
    } else if (maxAge != null && !maxAge.matches("(?=.)(\\d+d)?(\\d+h)?(\\d+m)?(\\d+s)?")) {
      throw Failure.usage(
          "--max-age " + maxAge + " is not a length such as 90m, 26h or 1d12h",
          "Give days, hours, minutes and seconds in that order.");
    }
    Installation installed = Installation.requireCurrent(jdbc);
    JsonObject status =
        JsonParser.parseString(
                jdbc.text(
                        "SELECT scd._status(?::text[], regexp_replace(?::text, '[dhms]', '\\& ', 'g')::interval, current_schemas(true))",
                        named.toArray(String[]::new),
                        maxAge)
                    .orElseThrow())
            .getAsJsonObject();
    List<JsonObject> dimensions = objects(status, "dimensions");
    List<JsonObject> problems = objects(status, "problems");
    List<String> paragraphs =
        new ArrayList<>(
            List.of("pgscd " + installed.version() + " on the " + installed.host() + " host"));
    paragraphs.add(
        dimensions.isEmpty() && named.isEmpty()
            ? "No dimension is declared."
            : TextTable.of(dimensions.stream().map(StatusCommand::summary).toList()));
    paragraphs.add(
        TextTable.of(
            objects(status, "facts").stream()
                .map(fact -> cells(fact, "fact", "links", "last_refresh", "status", "written"))
                .toList()));
    problems.forEach(
        problem ->
            paragraphs.add(
                problem.get("dimension").getAsString()
                    + " "
                    + problem.get("problem").getAsString()));
    dimensions.stream()
        .filter(dimension -> dimension.get("recovered").getAsBoolean())
        .map(
            dimension ->
                cells(dimension, "dimension", "last_error_at", "last_error").values().toArray())
        .forEach(
            parts ->
                paragraphs.add(
                    "%s has recovered from its last error at %s:\n%s"
                        .formatted(parts[0], parts[1], parts[2])));
    paragraphs.removeIf(String::isEmpty);
    return new Outcome(
        !check || problems.isEmpty(),
        String.join("\n\n", paragraphs),
        Map.of(
            "version",
            installed.version(),
            "host",
            installed.host().toString(),
            "dimensions",
            dimensions,
            "facts",
            status.get("facts"),
            "problems",
            problems));
  }

  private static List<JsonObject> objects(JsonObject parent, String name) {
    return parent.getAsJsonArray(name).asList().stream().map(JsonElement::getAsJsonObject).toList();
  }

  private static Map<String, Object> cells(JsonObject row, String... columns) {
    Map<String, Object> cells = new LinkedHashMap<>();
    for (String column : columns) {
      cells.put(
          column,
          row.get(column) instanceof JsonPrimitive value
              ? value.isNumber() ? value.getAsNumber() : value.getAsString()
              : "");
    }
    return cells;
  }

  private static Map<String, Object> summary(JsonObject dimension) {
    Map<String, Object> shown =
        cells(
            dimension,
            "dimension",
            "type",
            "owner",
            "last_success",
            "rows_read",
            "inserted",
            "updated",
            "deleted",
            "rejected");
    shown.put(
        "last_success",
        dimension.get("failing").isJsonNull()
            ? "hidden"
            : dimension.get("age").isJsonNull()
                ? "none"
                : dimension.get("age").getAsString() + " ago");
    shown.put(
        "jobs",
        dimension.get("jobs").isJsonNull()
            ? "not seen"
            : objects(dimension, "jobs").stream()
                .map(job -> job.get("schedule").getAsString())
                .collect(joining(", ")));
    return shown;
  }
}
