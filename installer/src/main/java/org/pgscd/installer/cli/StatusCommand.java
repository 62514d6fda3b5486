package org.pgscd.installer.cli;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pgscd.installer.CronJobs;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = "Show the release, the host, and each dimension's last merge and last error.",
    footer = {"  scd status --json", "  scd status --check --max-age 26h"})
final class StatusCommand extends DatabaseCommand {
  @Parameters(paramLabel = "DIMENSION", description = "Default: all.")
  private List<String> named = List.of();

  @Option(
      names = "--check",
      description =
          "Exit with 1 if a dimension is failing, rejected rows in its last merge, has a pg_cron job that is off or fails, or cannot be seen by this role.")
  private boolean check;

  @Option(
      names = "--max-age",
      paramLabel = "AGE",
      converter = Ages.class,
      description = "With --check: also if one has had no successful merge for so long, as in 26h.")
  private @Nullable Duration maxAge;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    if (maxAge != null && !check) {
      throw Failure.usage("--max-age has no effect without --check", "Add --check.");
    }
    Installation installed = Installation.require(jdbc);
    List<String> wanted = labels(jdbc, named);
    List<Health> dimensions =
        Health.ofAll(jdbc, installed).stream()
            .filter(health -> wanted.isEmpty() || wanted.contains(health.dimension()))
            .toList();

    List<String> paragraphs = new ArrayList<>();
    paragraphs.add("pgscd " + installed.version() + " on the " + installed.host() + " host");
    paragraphs.add(
        dimensions.isEmpty()
            ? "No dimension is declared."
            : TextTable.of(dimensions.stream().map(StatusCommand::summary).toList()));
    List<Map<String, String>> problems = new ArrayList<>();
    for (Health health : dimensions) {
      for (String problem : health.problems(maxAge)) {
        problems.add(Map.of("dimension", health.dimension(), "problem", problem));
        paragraphs.add(health.dimension() + " " + problem);
      }
      if (health.hasRecovered()) {
        paragraphs.add(
            "%s has recovered from its last error at %s:\n%s"
                .formatted(
                    health.dimension(),
                    health.facts().get("last_error_at"),
                    health.facts().get("last_error")));
      }
    }
    return new Outcome(
        !check || problems.isEmpty(),
        String.join("\n\n", paragraphs),
        Map.of(
            "version", installed.version(),
            "host", installed.host().toString(),
            "dimensions", dimensions.stream().map(Health::facts).toList(),
            "problems", problems));
  }

  private static Map<String, @Nullable Object> summary(Health health) {
    Map<String, @Nullable Object> shown = new LinkedHashMap<>(health.facts());
    Duration age = health.age();
    shown.put(
        "last_success",
        health.isHidden() ? "hidden" : age == null ? "none" : Ages.text(age) + " ago");
    shown.put(
        "jobs",
        shown.get("jobs") == null
            ? "not seen"
            : health.jobs().stream().map(CronJobs.Job::schedule).collect(joining(", ")));
    shown
        .keySet()
        .removeAll(
            Set.of(
                "age_seconds",
                "last_error_at",
                "last_error",
                "failing",
                "recovered",
                "unfinished_at",
                "rejected_keys"));
    return shown;
  }
}
