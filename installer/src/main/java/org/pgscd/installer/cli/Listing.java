package org.pgscd.installer.cli;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.pgscd.extension.Jdbc;

/** The commands preview and changes, which report their rows however many they are. */
final class Listing {
  private Listing() {}

  static Outcome run(Call call) throws SQLException {
    Jdbc jdbc = call.installed();
    Long run = call.value(Argument.RUN, Long.class);
    jdbc.connection().setAutoCommit(false);
    String label = Call.enter(jdbc, call.text(Argument.DIMENSION));
    // The driver's own cursors are named statements, which a pooler would hand on.
    jdbc.rows(
        "DECLARE listing NO SCROLL CURSOR FOR SELECT * FROM scd._summary(?, ?::bigint, ?::text::timestamptz, ?, coalesce(?::int, 10), ?, current_schemas(true)) document",
        call.text(Argument.DIMENSION),
        run,
        call.text(Argument.AS_OF),
        call.has(Argument.FORCE),
        call.value(Argument.KEY_LIMIT, Integer.class),
        call.output().json());
    Object document = call.watched("Reading " + label, "FETCH listing").get(0).get("document");
    JsonObject summary = JsonParser.parseString(String.valueOf(document)).getAsJsonObject();
    if (!call.output().json()) {
      jdbc.connection().rollback();
    }
    Map<String, Object> facts = new HashMap<>(summary.asMap());
    facts.putAll(run == null ? Map.of() : Map.of("run_id", run));
    facts.putAll(Map.of("dimension", label, "rows", (Output.Streamed) json -> stream(jdbc, json)));
    String opening =
        run == null
            ? "A merge of " + label + " would write"
            : "Run " + run + " of " + label + " wrote";
    return new Outcome(true, ChangeText.of(opening, summary), facts);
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
