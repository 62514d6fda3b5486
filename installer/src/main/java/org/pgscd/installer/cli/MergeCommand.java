package org.pgscd.installer.cli;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pgscd.installer.Failure;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.ServerMessage;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "merge",
    description = "Merge dimensions, each in its own transaction. Failures are logged in scd.run.",
    footer = {"  scd merge", "  scd merge dim_customer --as-of 2024-01-31 --dry-run"})
final class MergeCommand extends DatabaseCommand {
  private static final String NOT_DECLARED = "42704";
  private static final String CANCELLED = "57014";

  @Parameters(paramLabel = "DIMENSION", description = "Default: those that this role owns.")
  private List<String> dimensions = List.of();

  @Option(
      names = "--as-of",
      paramLabel = "TIME",
      description = "The run's time. Without an offset it is in the dimension's time_zone.")
  private @Nullable String asOf;

  @Option(names = "--dry-run", description = "Count, and change nothing.")
  private boolean dryRun;

  @Option(names = "--force", description = "Allow a mass deletion, or a future --as-of.")
  private boolean force;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    checkTime(jdbc);
    List<Map<String, @Nullable Object>> merged = new ArrayList<>();
    List<Map<String, Object>> failed = new ArrayList<>();
    for (String dimension : orOwn(jdbc, dimensions)) {
      Optional<ServerMessage> failure = merge(jdbc, dimension, merged);
      failure.ifPresent(error -> failed.add(Map.of("dimension", dimension, "error", error)));
      if (failure.isPresent()
          && (CANCELLED.equals(failure.get().code()) || jdbc.connection().isClosed())) {
        break;
      }
    }
    return new Outcome(
        failed.isEmpty(),
        TextTable.of(merged)
            + (dryRun && !merged.isEmpty() ? "\nA dry run: nothing was changed." : ""),
        Map.of("merged", merged, "failed", failed));
  }

  /** A typing mistake is not a failed run. */
  private void checkTime(Jdbc jdbc) {
    try {
      jdbc.rows("SELECT ?::text::timestamptz", asOf);
    } catch (SQLException e) {
      throw Failure.usage(
          "--as-of " + asOf + " is not a time",
          "Write it as 2024-01-31, or as \"2024-01-31 18:00+01\".");
    }
  }

  private Optional<ServerMessage> merge(
      Jdbc jdbc, String dimension, List<Map<String, @Nullable Object>> merged) throws SQLException {
    String started = jdbc.text("SELECT clock_timestamp()").orElseThrow();
    try (PreparedStatement call =
            jdbc.prepare(
                """
            SELECT run_id, dimension, rows_read, inserted, updated, deleted, rejected, round(extract(epoch FROM elapsed), 3) AS seconds
            FROM scd._merge(NULL, ?, ?::text::timestamptz, ?, ?, current_schemas(true))
            """,
                dimension,
                asOf,
                dryRun,
                force);
        Watch watch = new Watch(call, "Merging " + dimension, output().err())) {
      try {
        List<Map<String, @Nullable Object>> result = new ArrayList<>();
        jdbc.inTransaction(
            () -> {
              jdbc.rows(
                  "SELECT set_config('TimeZone', (scd._lookup(?, current_schemas(true))).time_zone, true)",
                  dimension);
              result.addAll(Jdbc.rows(call));
            });
        merged.addAll(result);
        watch.clear();
        ServerMessage.relay(call.getWarnings(), output()::notice);
        return Optional.empty();
      } catch (SQLException e) {
        ServerMessage error = ServerMessage.of(e);

        watch.clear();
        output().tell(error.format("ERROR"));
        if (!dryRun && !NOT_DECLARED.equals(error.code()) && !jdbc.connection().isClosed()) {
          jdbc.rows(
              "SELECT scd._log_failure(?, current_schemas(true), ?::text::timestamptz, ?, ?, ?, ?)",
              dimension,
              started,
              error.code(),
              error.message(),
              error.detail(),
              error.hint());
        }
        return Optional.of(error);
      }
    }
  }
}
