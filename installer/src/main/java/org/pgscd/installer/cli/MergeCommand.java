package org.pgscd.installer.cli;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Jdbc;
import org.pgscd.extension.ServerMessage;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "merge",
    description = "Merge dimensions, each in its own transaction. Failures are logged in scd.run.",
    footer = {
      "  scd merge",
      "  scd merge --jobs 4",
      "  scd merge dim_customer --as-of 2024-01-31 --dry-run"
    })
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

  @Option(
      names = "--jobs",
      paramLabel = "N",
      description = "How many to merge at once, each on its own connection. Default: 1.")
  private int jobs = 1;

  private final AtomicInteger next = new AtomicInteger();
  private final AtomicBoolean cancelled = new AtomicBoolean();

  // By position among the dimensions, so that the output's order does not depend on timing.
  private final Map<Integer, Map<String, @Nullable Object>> merged = new ConcurrentSkipListMap<>();
  private final Map<Integer, Map<String, Object>> failed = new ConcurrentSkipListMap<>();

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    requireAtLeast(1, "--jobs", jobs);
    requireTime(jdbc, asOf);
    List<String> queue = orOwn(jdbc, dimensions);
    Workers.run(database, jdbc, Math.min(jobs, queue.size()), own -> work(own, queue));
    List<Map<String, @Nullable Object>> results = List.copyOf(merged.values());
    return new Outcome(
        failed.isEmpty(),
        TextTable.of(results)
            + (dryRun && !results.isEmpty() ? "\nA dry run: nothing was changed." : ""),
        Map.of("merged", results, "failed", List.copyOf(failed.values())));
  }

  /** Takes dimensions until none is left, any merge is cancelled, or this connection is lost. */
  private void work(Jdbc jdbc, List<String> queue) throws SQLException {
    while (!cancelled.get() && !jdbc.connection().isClosed()) {
      int position = next.getAndIncrement();
      if (position >= queue.size()) {
        return;
      }
      merge(jdbc, queue.get(position), position);
    }
  }

  private void merge(Jdbc jdbc, String dimension, int position) throws SQLException {
    String started = jdbc.text("SELECT clock_timestamp()").orElseThrow();
    String attempt =
        dryRun
            ? null
            : jdbc.text("SELECT scd._begin_attempt(?, current_schemas(true))", dimension)
                .orElse(null);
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
        Watch watch = new Watch(call, jobs == 1 ? "Merging " + dimension : null, output())) {
      try {
        List<Map<String, @Nullable Object>> result = new ArrayList<>();
        jdbc.inTransaction(
            () -> {
              endAttempt(jdbc, attempt);
              enterTimeZone(jdbc, dimension);
              result.addAll(Jdbc.rows(call));
            });
        merged.put(position, result.get(0));

      } catch (SQLException e) {
        ServerMessage error = ServerMessage.of(e);
        failed.put(position, Map.of("dimension", dimension, "error", error));
        if (CANCELLED.equals(error.code())) {
          cancelled.set(true);
        }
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
          endAttempt(jdbc, attempt);
        }
      }
    }
  }

  private static void endAttempt(Jdbc jdbc, @Nullable String attempt) throws SQLException {
    if (attempt != null) {
      jdbc.rows("SELECT scd._end_attempt(?::text::int)", attempt);
    }
  }
}
