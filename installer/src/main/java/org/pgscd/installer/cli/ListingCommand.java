package org.pgscd.installer.cli;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pgscd.extension.Installation;
import org.pgscd.extension.Jdbc;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that reports the rows of scd.preview or scd.changes, however many they are. */
abstract class ListingCommand extends DatabaseCommand {
  @Parameters(index = "0", paramLabel = "DIMENSION", description = "One that this role may merge.")
  private String dimension = "";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many keys to show of each kind. Default: 10. JSON has every row besides.")
  private int limit = 10;

  /**
   * @param opening the first words for people, with %s for the dimension
   * @param run null for a preview, which takes asOf and force instead
   */
  final Outcome list(
      Jdbc jdbc, String opening, @Nullable Long run, @Nullable String asOf, boolean force)
      throws SQLException {
    requireAtLeast(0, "--limit", limit);
    Installation.requireCurrent(jdbc);
    String label = label(jdbc, dimension);

    jdbc.connection().setAutoCommit(false);
    enterTimeZone(jdbc, dimension);

    // The driver's own cursors are named statements, which a pooler would hand on.
    jdbc.update(
        "DECLARE listing NO SCROLL CURSOR FOR SELECT * FROM scd._summary(?, ?::bigint, ?::text::timestamptz, ?, ?, ?, current_schemas(true)) document",
        dimension,
        run,
        asOf,
        force,
        limit,
        output().json());
    JsonObject summary =
        JsonParser.parseString(
                String.valueOf(
                    watched(jdbc, "Reading " + label, "FETCH listing").get(0).get("document")))
            .getAsJsonObject();
    if (!output().json()) {
      jdbc.connection().rollback();
    }

    Map<String, Object> facts = new HashMap<>(summary.asMap());
    facts.putAll(run == null ? Map.of() : Map.of("run_id", run));
    facts.put("dimension", label);
    facts.put("rows", (Output.Streamed) json -> stream(jdbc, json));
    return new Outcome(true, ChangeText.of(opening.formatted(label), summary), facts);
  }

  private static void stream(Jdbc jdbc, JsonWriter json) throws IOException, SQLException {
    json.beginArray();
    List<String> rows;
    do {
      rows = jdbc.texts("FETCH 2000 FROM listing");
      for (String row : rows) {
        json.jsonValue(row);
      }
    } while (!rows.isEmpty());
    json.endArray();
    jdbc.connection().rollback();
  }
}
