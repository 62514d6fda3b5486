package org.pgscd.installer.cli;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Jdbc;
import org.pgscd.extension.ServerMessage;

/** The command merge. */
final class Merging {
  private static final String NOT_DECLARED = "42704";
  private static final String MERGE =
      """
            SELECT run_id, dimension, rows_read, inserted, updated, deleted, rejected, round(extract(epoch FROM elapsed), 3) AS seconds
            FROM scd._merge(NULL, ?, ?::text::timestamptz, ?, ?, current_schemas(true))
            """;

  private final Call call;
  private final boolean dryRun;
  private final int jobs;
  private final AtomicInteger next = new AtomicInteger();
  private final AtomicBoolean cancelled = new AtomicBoolean();
  // By position among the dimensions, so that the output's order does not depend on timing.
  private final Map<Integer, Map<String, @Nullable Object>> merged = new ConcurrentSkipListMap<>();
  private final Map<Integer, Map<String, Object>> failed = new ConcurrentSkipListMap<>();

  Merging(Call call) {
    this.call = call;
    dryRun = call.has(Argument.DRY_RUN);
    jobs = Objects.requireNonNullElse(call.value(Argument.JOBS, Integer.class), 1);
  }

  Outcome run() throws SQLException {
    Jdbc jdbc = call.installed();
    String[] queue = call.dimensions();
    Workers.run(call.database(), jdbc, Math.min(jobs, queue.length), own -> work(own, queue));
    List<Map<String, @Nullable Object>> results = List.copyOf(merged.values());
    String text =
        TextTable.of(results)
            + (dryRun && !results.isEmpty() ? "\nA dry run: nothing was changed." : "");
    return new Outcome(
        failed.isEmpty(), text, Map.of("merged", results, "failed", List.copyOf(failed.values())));
  }

  /** Takes dimensions until none is left, any merge is cancelled, or this connection is lost. */
  private void work(Jdbc jdbc, String[] queue) throws SQLException {
    while (!cancelled.get() && !jdbc.connection().isClosed()) {
      int position = next.getAndIncrement();
      if (position >= queue.length) {
        return;
      }
      merge(jdbc, queue[position], position);
    }
  }

  private void merge(Jdbc jdbc, String dimension, int position) throws SQLException {
    String started = jdbc.text("SELECT clock_timestamp()").orElseThrow();
    String attempt =
        dryRun
            ? null
            : jdbc.text("SELECT scd._begin_attempt(?, current_schemas(true))", dimension)
                .orElse(null);
    try (PreparedStatement merge =
            jdbc.prepare(
                MERGE, dimension, call.text(Argument.AS_OF), dryRun, call.has(Argument.FORCE));
        Watch watch = new Watch(merge, jobs == 1 ? "Merging " + dimension : null, call.output())) {
      try {
        jdbc.inTransaction(
            () -> {
              endAttempt(jdbc, attempt);
              Call.enter(jdbc, dimension);
              merged.put(position, Jdbc.rows(merge).get(0));
            });
      } catch (SQLException e) {
        ServerMessage error = ServerMessage.of(e);
        merged.remove(position);
        failed.put(position, Map.of("dimension", dimension, "error", error));
        cancelled.compareAndSet(false, error.isCancellation());
        watch.clear();
        call.output().tell(error.format("ERROR"));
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
