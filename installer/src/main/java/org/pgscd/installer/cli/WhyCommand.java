package org.pgscd.installer.cli;

import com.google.gson.JsonParser;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import org.pgscd.installer.connection.Database;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "why",
    description = "Show what was observed of one key, by which run, and what has become of it.",
    footer = "  scd why dim_customer '{\"customer_id\": 7}'")
final class WhyCommand extends DatabaseCommand {
  private static final String TIMELINE =
      """
      SELECT at, kind, "values", run_id AS run, note,
             CASE WHEN NOT stands THEN state || coalesce(' by run ' || replaced_by, '') ELSE 'version ' || coalesce(version, 'from ' || valid_from) END AS outcome
      FROM scd.observations(?, ?::text::jsonb)
      """;

  @Parameters(
      index = "0",
      paramLabel = "DIMENSION",
      description = "One whose past this role may read.")
  private String dimension = "";

  @Parameters(index = "1", paramLabel = "KEY", description = "A JSON object of the key's columns.")
  private String key = "";

  @Override
  Outcome run(Database database, Jdbc jdbc) throws SQLException {
    requireKey(jdbc, key);
    Installation.requireCurrent(jdbc);
    jdbc.connection().setAutoCommit(false);
    enterTimeZone(jdbc, dimension);
    List<Map<String, @Nullable Object>> rows =
        jdbc.rows(
            output().json() ? "SELECT * FROM scd.observations(?, ?::text::jsonb)" : TIMELINE,
            dimension,
            key);
    String text = rows.isEmpty() ? "Nothing is known of that key." : TextTable.of(rows);
    rows.forEach(
        row -> row.put("values", JsonParser.parseString(String.valueOf(row.get("values")))));
    return new Outcome(
        true, text, Map.of("dimension", label(jdbc, dimension), "observations", rows));
  }
}
