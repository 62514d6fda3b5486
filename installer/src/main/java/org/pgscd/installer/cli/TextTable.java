package org.pgscd.installer.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lays rows out in aligned columns. */
public final class TextTable {
  private TextTable() {}

  /** The columns are the keys of the first row, less some. Numbers stand to the right. */
  public static String of(
      List<? extends Map<String, ? extends @Nullable Object>> rows, String... hidden) {
    if (rows.isEmpty()) {
      return "";
    }
    List<StringBuilder> lines =
        Stream.generate(StringBuilder::new).limit(rows.size() + 2L).toList();
    List<String> columns = new ArrayList<>(rows.get(0).keySet());
    columns.removeAll(List.of(hidden));
    for (String column : columns) {
      List<String> cells = new ArrayList<>(List.of(column));
      rows.forEach(row -> cells.add(Objects.toString(row.get(column), "").replace('\n', ' ')));
      int width = cells.stream().mapToInt(String::length).max().orElseThrow();
      cells.add(1, "-".repeat(width));
      boolean numeric = rows.stream().anyMatch(row -> row.get(column) instanceof Number);
      for (int i = 0; i < cells.size(); i++) {
        String padding = " ".repeat(width - cells.get(i).length());
        lines.get(i).append(numeric ? padding + cells.get(i) : cells.get(i) + padding).append("  ");
      }
    }
    return lines.stream()
        .map(line -> line.toString().stripTrailing())
        .collect(Collectors.joining("\n"));
  }
}
