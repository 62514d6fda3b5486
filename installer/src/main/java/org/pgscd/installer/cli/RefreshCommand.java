package org.pgscd.installer.cli;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Failure;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.extension.ServerMessage;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "refresh",
    description =
        "Merge dimensions in the order that their sources need, then key the linked facts.",
    footer = {"  scd refresh", "  scd refresh dim_customer fact_sale"})
final class RefreshCommand extends DatabaseCommand {
  private static final String STEPS =
      """
      SELECT name, kind, status, written, round(extract(epoch FROM elapsed), 3) AS seconds, error
      FROM scd.refresh_step WHERE refresh_at = ?::text::timestamptz AND run_by = current_user ORDER BY step
      """;

  @Parameters(
      paramLabel = "NAME",
      description = "Dimensions or fact tables. Default: those that this role owns.")
  private List<String> names = List.of();

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    Installation.requireCurrent(jdbc);
    String started = jdbc.text("SELECT clock_timestamp()").orElseThrow();
    SQLException failure = null;
    try {
      watched(
          jdbc,
          "Refreshing",
          "CALL scd._refresh(nullif(?::text[], '{}'), ?::text::timestamptz)",
          names.toArray(String[]::new),
          started);
    } catch (SQLException e) {
      failure = e;
    }
    List<Map<String, @Nullable Object>> steps =
        jdbc.connection().isClosed() ? List.of() : jdbc.rows(STEPS, started);
    if (failure != null && steps.isEmpty()) {
      throw failure;
    } else if (steps.isEmpty()) {
      throw Failure.refused(
          "this role owns no dimension and no linked fact table",
          "Declare one with \"scd apply\", or name one that \"scd status\" lists.");
    } else if (failure != null) {
      output().tell(ServerMessage.of(failure).format("ERROR"));
    }
    List<Map<String, @Nullable Object>> shown =
        steps.stream().<Map<String, @Nullable Object>>map(LinkedHashMap::new).toList();
    shown.forEach(step -> step.remove("error"));
    return new Outcome(failure == null, TextTable.of(shown), Map.of("steps", steps));
  }
}
