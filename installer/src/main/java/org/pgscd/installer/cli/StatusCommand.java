package org.pgscd.installer.cli;

import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pgscd.installer.Installation;
import org.pgscd.installer.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "Show the release, the host, and each dimension's last run and last error.",
    footer = "  scd status --json")
final class StatusCommand extends DatabaseCommand {
  private static final String DIMENSIONS =
      """
      SELECT d.dimension, d.type, d.owner, to_json(good.started_at) #>> '{}' AS last_success,
             extract(epoch FROM now() - good.started_at)::bigint AS age_seconds,
             good.rows_read, good.inserted, good.updated, good.deleted, good.rejected,
             to_json(bad.started_at) #>> '{}' AS last_error_at, bad.error AS last_error,
             coalesce(bad.run_id > coalesce(good.run_id, 0), false) AS failing
      FROM scd.dimension d
      LEFT JOIN LATERAL (SELECT * FROM scd.run r WHERE r.dimension = d.dimension AND status = 'succeeded'
                         ORDER BY run_id DESC LIMIT 1) good ON true
      LEFT JOIN LATERAL (SELECT * FROM scd.run r WHERE r.dimension = d.dimension AND status = 'failed'
                         ORDER BY run_id DESC LIMIT 1) bad ON true
      ORDER BY 1
      """;

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    Installation installed = Installation.require(jdbc);
    List<Map<String, @Nullable Object>> dimensions = jdbc.rows(DIMENSIONS);
    StringBuilder text =
        new StringBuilder(
            "pgscd " + installed.version() + " on the " + installed.host() + " host\n\n");
    text.append(
        dimensions.isEmpty()
            ? "No dimension is declared."
            : TextTable.of(dimensions.stream().map(StatusCommand::summary).toList()));
    for (Map<String, @Nullable Object> dimension : dimensions) {
      if (dimension.get("last_error") != null) {
        text.append(
            "\n\n%s %s at %s:\n%s"
                .formatted(
                    dimension.get("dimension"),
                    Objects.equals(dimension.get("failing"), true)
                        ? "is failing. It last failed"
                        : "has recovered from its last error",
                    dimension.get("last_error_at"),
                    dimension.get("last_error")));
      }
    }
    return new Outcome(
        true,
        text.toString(),
        Map.of(
            "version",
            installed.version(),
            "host",
            installed.host().toString(),
            "dimensions",
            dimensions));
  }

  private static Map<String, @Nullable Object> summary(Map<String, @Nullable Object> dimension) {
    Map<String, @Nullable Object> shown = new LinkedHashMap<>(dimension);
    shown.put(
        "last_success",
        shown.get("age_seconds") instanceof Long seconds
            ? age(Duration.ofSeconds(seconds)) + " ago"
            : "none seen");
    shown.keySet().removeAll(Set.of("age_seconds", "last_error_at", "last_error", "failing"));
    return shown;
  }

  private static String age(Duration age) {
    if (age.toDays() > 1) {
      return age.toDays() + " days";
    }
    return age.toHours() > 1
        ? age.toHours() + " h"
        : age.toMinutes() > 1 ? age.toMinutes() + " min" : age.toSeconds() + " s";
  }
}
