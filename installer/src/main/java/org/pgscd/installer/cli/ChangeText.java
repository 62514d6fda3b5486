package org.pgscd.installer.cli;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A summary of changes, for people. */
final class ChangeText {
  private static final int LONGEST_VALUE = 60;

  private ChangeText() {}

  static String of(String opening, JsonObject summary) {
    JsonObject actions = summary.getAsJsonObject("actions");
    JsonObject keys = summary.getAsJsonObject("keys");
    long total = keys.asMap().values().stream().mapToLong(JsonElement::getAsLong).sum();
    if (total == 0) {
      return opening + " nothing.";
    }
    String counts =
        "Keys: %s new, %s changed, %s ended"
                .formatted(keys.get("new"), keys.get("changed"), keys.get("ended"))
            + "\nRows: %s inserted, %s updated, %s deleted"
                .formatted(actions.get("insert"), actions.get("update"), actions.get("delete"));
    List<Map<String, Object>> columns = new ArrayList<>();
    for (Map.Entry<String, JsonElement> each : summary.getAsJsonObject("columns").entrySet()) {
      columns.add(
          new TreeMap<>(
              Map.of("column", each.getKey(), "keys changed", each.getValue().getAsLong())));
    }
    List<JsonElement> first = summary.getAsJsonArray("first").asList();
    String lines = first.stream().map(key -> line(key.getAsJsonObject())).collect(joining("\n"));
    long hidden = total - first.size();
    String more = hidden > 0 ? "Keys not shown: " + hidden + ". Raise --limit, or use --json." : "";
    return Outcome.paragraphs(
        List.of(opening + ":\n" + counts, TextTable.of(columns), lines, more));
  }

  private static String line(JsonObject change) {
    String kind = change.get("kind").getAsString();
    String parts =
        listed(change.get("columns"), pair -> value(pair, "old") + " → " + value(pair, "new"));
    if (parts.isEmpty()) {
      parts =
          kind.equals("changed")
              ? "only its periods or service columns"
              : listed(change.get("values"), ChangeText::value);
    }
    return "%-8s %s  %s".formatted(kind, change.get("key"), parts).strip();
  }

  private static String listed(JsonElement object, Function<JsonElement, String> text) {
    return object.getAsJsonObject().entrySet().stream()
        .map(each -> each.getKey() + ": " + text.apply(each.getValue()))
        .collect(joining(", "));
  }

  private static String value(JsonElement pair, String side) {
    return value(pair.getAsJsonObject().get(side));
  }

  /** As JSON, so that NULL, blanks and control characters show for what they are. */
  private static String value(JsonElement value) {
    String text = value.isJsonNull() ? "NULL" : value.toString();
    return text.codePointCount(0, text.length()) <= LONGEST_VALUE
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST_VALUE)) + "…";
  }
}
