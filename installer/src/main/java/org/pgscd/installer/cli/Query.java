package org.pgscd.installer.cli;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.pgscd.engine.definition.Spelling;
import org.pgscd.engine.sql.Sql;
import org.pgscd.extension.Jdbc;

/**
 * A command that is one query. That reads its arguments from the one row of "given", by their names
 * in {@link Argument}. Of its result, the column ok says whether all is well, and text has the
 * paragraphs for people, of which an array of objects is a table. The other columns are for
 * programs.
 */
record Query(String activity, String sql) implements Command.Action {
  @Override
  public Outcome run(Call call) throws SQLException {
    Jdbc jdbc = call.installed();
    List<@Nullable Object> values = new ArrayList<>();
    for (Argument argument : call.arguments()) {
      values.add(
          argument == Argument.DIMENSIONS ? call.dimensions() : call.value(argument, Object.class));
    }
    String given =
        Sql.list(
            call.arguments(),
            each -> "?::" + each.type.sql + " AS " + Sql.name(Spelling.word(each)));
    jdbc.connection().setAutoCommit(false);
    if (call.text(Argument.DIMENSION) != null) {
      Call.enter(jdbc, call.text(Argument.DIMENSION));
    }
    String query =
        "WITH given AS (SELECT %s) SELECT to_json(answer) AS answer FROM (%s) answer"
            .formatted(given, sql);
    Object answer = call.watched(activity, query, values.toArray()).get(0).get("answer");
    jdbc.connection().commit();
    JsonObject facts = JsonParser.parseString(String.valueOf(answer)).getAsJsonObject();
    List<String> text =
        facts.remove("text").getAsJsonArray().asList().stream().map(Query::paragraph).toList();
    return new Outcome(facts.remove("ok").getAsBoolean(), Outcome.paragraphs(text), facts.asMap());
  }

  private static String paragraph(JsonElement part) {
    return !part.isJsonArray()
        ? Objects.toString(cell(part), "")
        : TextTable.of(part.getAsJsonArray().asList().stream().map(Query::row).toList());
  }

  private static Map<String, @Nullable Object> row(JsonElement object) {
    Map<String, @Nullable Object> cells = new LinkedHashMap<>();
    object.getAsJsonObject().asMap().forEach((name, value) -> cells.put(name, cell(value)));
    return cells;
  }

  private static @Nullable Object cell(JsonElement value) {
    if (value instanceof JsonPrimitive plain) {
      return plain.isNumber() ? plain.getAsNumber() : plain.getAsString();
    }
    return value.isJsonNull() ? null : value;
  }
}
