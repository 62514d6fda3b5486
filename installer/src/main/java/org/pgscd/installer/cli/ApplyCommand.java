package org.pgscd.installer.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.apply.Applier;
import org.pgscd.installer.apply.DeclaredState.Difference;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "apply",
    description = "Run a Liquibase changelog, and make its dimensions follow their sources.",
    footer = {
      "  scd apply dimensions.yaml",
      "  scd apply dimensions.yaml --dry-run",
      "  scd apply"
    })
final class ApplyCommand extends DatabaseCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "CHANGELOG",
      description =
          "YAML, XML or formatted SQL. Without one, this role's filed declarations are carried out, and its dimensions follow their sources.")
  private @Nullable Path changelog;

  @Option(
      names = "--tracking-schema",
      paramLabel = "SCHEMA",
      description = "Where Liquibase keeps its two tables. Default: the current schema.")
  private @Nullable String trackingSchema;

  @Option(names = "--contexts", paramLabel = "LIST", description = "The Liquibase contexts to run.")
  private @Nullable String contexts;

  @Option(
      names = "--dry-run",
      description =
          "Print what would run and what each declaration would change, from a trial that is rolled back.")
  private boolean dryRun;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException, IOException {
    if (changelog != null && !Files.isRegularFile(changelog)) {
      throw Failure.usage(
          "changelog " + changelog + " is not a file",
          "Give the path of a .yaml, .xml or .sql file.");
    }
    Applier applier = new Applier(jdbc, output()::notice, dryRun);
    Applier.Applied applied =
        changelog == null
            ? applier.refreshOwn()
            : applier.apply(database, changelog, trackingSchema, contexts);
    Map<String, Object> facts =
        new HashMap<>(
            Map.of(
                "changesets",
                applied.changeSets(),
                "dimensions",
                applied.dimensions(),
                "undeclared",
                applied.undeclared()));
    List<String> lines = new ArrayList<>();
    if (dryRun) {
      facts.putAll(Map.of("untried", applied.untried(), "differences", applied.differences()));
      lines.addAll(forecast(applied));
    } else {
      lines.add("Changesets run: " + listed(applied.changeSets()));
      lines.add("Dimensions up to date: " + listed(applied.dimensions()));
    }
    if (!applied.undeclared().isEmpty()) {
      lines.add("Not declared: " + listed(applied.undeclared()));
    }
    facts.put("refused", applied.refused());
    applied.refused().forEach(output()::refusal);
    return new Outcome(applied.refused().isEmpty(), String.join("\n", lines), facts);
  }

  private static List<String> forecast(Applier.Applied applied) {
    List<String> lines = new ArrayList<>();
    lines.add("Changesets that would run: " + listed(applied.changeSets()));
    if (!applied.untried().isEmpty()) {
      lines.add("Not tried, since a rollback cannot take them back: " + listed(applied.untried()));
    }
    applied.differences().stream()
        .collect(Collectors.groupingBy(Difference::dimension, TreeMap::new, Collectors.toList()))
        .forEach((table, differences) -> lines.add(table + ":" + describe(differences)));
    lines.add("A dry run: nothing was changed.");
    return lines;
  }

  /** A new dimension's options are in the changelog, or are the defaults, so it takes one line. */
  private static String describe(List<Difference> differences) {
    Difference first = differences.get(0);
    if (!first.part().equals("dimension")) {
      return differences.stream()
          .map(difference -> "\n  " + describe(difference))
          .collect(joining());
    }
    return first.after() == null
        ? " undefined"
        : differences.stream()
            .filter(difference -> difference.part().equals("column"))
            .map(Difference::name)
            .collect(joining(", ", " declared, on a table that is " + first.after() + " (", ")"));
  }

  private static String describe(Difference difference) {
    return difference.part().equals("name")
        ? "renamed from " + difference.name()
        : "%s %s: %s → %s"
            .formatted(
                difference.part(),
                difference.name(),
                requireNonNullElse(difference.before(), "none"),
                requireNonNullElse(difference.after(), "none"));
  }

  private static String listed(List<String> names) {
    return names.isEmpty() ? "none" : String.join(", ", names);
  }
}
