package org.pgscd.installer.cli;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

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
    List<String> paragraphs = new ArrayList<>();
    paragraphs.add(
        "%s:\nKeys: %s new, %s changed, %s ended\nRows: %s inserted, %s updated, %s deleted"
            .formatted(
                opening,
                keys.get("new"),
                keys.get("changed"),
                keys.get("ended"),
                actions.get("insert"),
                actions.get("update"),
                actions.get("delete")));
    paragraphs.add(
        TextTable.of(
            summary.getAsJsonObject("columns").entrySet().stream()
                .map(ChangeText::countOfColumn)
                .toList()));
    List<JsonElement> first = summary.getAsJsonArray("first").asList();
    paragraphs.add(first.stream().map(key -> line(key.getAsJsonObject())).collect(joining("\n")));
    if (total > first.size()) {
      paragraphs.add(
          "Keys not shown: " + (total - first.size()) + ". Raise --limit, or use --json.");
    }
    paragraphs.removeIf(String::isEmpty);
    return String.join("\n\n", paragraphs);
  }

  private static Map<String, Object> countOfColumn(Map.Entry<String, JsonElement> column) {
    Map<String, Object> row = new LinkedHashMap<>();
    row.put("column", column.getKey());
    row.put("keys changed", column.getValue().getAsLong());
    return row;
  }

  private static String line(JsonObject change) {
    String kind = change.get("kind").getAsString();
    List<String> parts = new ArrayList<>();
    change
        .getAsJsonObject("columns")
        .asMap()
        .forEach(
            (name, pair) ->
                parts.add(
                    "%s: %s → %s"
                        .formatted(
                            name,
                            value(pair.getAsJsonObject().get("old")),
                            value(pair.getAsJsonObject().get("new")))));
    if (parts.isEmpty() && kind.equals("changed")) {
      parts.add("only its periods or service columns");
    } else if (parts.isEmpty()) {
      change
          .getAsJsonObject("values")
          .asMap()
          .forEach((name, value) -> parts.add(name + ": " + value(value)));
    }
    return "%-8s %s  %s".formatted(kind, change.get("key"), String.join(", ", parts)).strip();
  }

  /** As JSON, so that NULL, blanks and control characters show for what they are. */
  private static String value(JsonElement value) {
    String text = value.isJsonNull() ? "NULL" : value.toString();
    return text.codePointCount(0, text.length()) <= LONGEST_VALUE
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST_VALUE)) + "…";
  }
}
