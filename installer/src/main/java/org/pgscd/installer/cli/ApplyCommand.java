package org.pgscd.installer.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.change.Applier;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "apply",
    description = "Run a Liquibase changelog, and make its dimensions follow their sources.",
    footer = {"  scd apply dimensions.yaml", "  scd apply"})
final class ApplyCommand extends DatabaseCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "CHANGELOG",
      description =
          "YAML, XML or formatted SQL. Without one, the dimensions that this role owns follow their sources.")
  private @Nullable Path changelog;

  @Option(
      names = "--tracking-schema",
      paramLabel = "SCHEMA",
      description = "Where Liquibase keeps its two tables. Default: the current schema.")
  private @Nullable String trackingSchema;

  @Option(names = "--contexts", paramLabel = "LIST", description = "The Liquibase contexts to run.")
  private @Nullable String contexts;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException, IOException {
    if (changelog != null && !Files.isRegularFile(changelog)) {
      throw Failure.usage(
          "changelog " + changelog + " is not a file",
          "Give the path of a .yaml, .xml or .sql file.");
    }
    Applier applier = new Applier(jdbc, output()::notice);
    Applier.Applied applied =
        changelog == null
            ? applier.refreshOwn()
            : applier.apply(database, changelog, trackingSchema, contexts);
    return new Outcome(
        true,
        "Changesets run: "
            + listed(applied.changeSets())
            + "\nDimensions up to date: "
            + listed(applied.dimensions()),
        Map.of("changesets", applied.changeSets(), "dimensions", applied.dimensions()));
  }

  private static String listed(List<String> names) {
    return names.isEmpty() ? "none" : String.join(", ", names);
  }
}
