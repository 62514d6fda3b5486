package org.pgscd.testbed.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.pgscd.installer.cli.TextTable;

/** Measurements by row and column, shown as medians. */
final class Timings {
  private final Map<String, Map<String, List<Double>>> samples = new LinkedHashMap<>();

  void add(String row, String column, double value) {
    samples
        .computeIfAbsent(row, unused -> new LinkedHashMap<>())
        .computeIfAbsent(column, unused -> new ArrayList<>())
        .add(value);
    System.err.printf(Locale.ROOT, "  %s, %s: %.3f%n", row, column, value);
  }

  private double median(String row, String column) {
    List<Double> sorted =
        requireNonNull(requireNonNull(samples.get(row)).get(column)).stream().sorted().toList();
    return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
  }

  double ratio(String row, String column, String reference) {
    return median(row, column) / median(row, reference);
  }

  private String cell(String row, String column, String reference) {
    String seconds = String.format(Locale.ROOT, "%.3f s", median(row, column));
    return column.equals(reference)
        ? seconds
        : String.format(Locale.ROOT, "%s (%.2f)", seconds, ratio(row, column, reference));
  }

  /** A table of seconds, each but a row's first with its ratio to that one. */
  String table() {
    Set<String> columns =
        samples.values().stream()
            .flatMap(row -> row.keySet().stream())
            .collect(Collectors.toCollection(LinkedHashSet::new));
    List<Map<String, String>> lines = new ArrayList<>();
    samples.forEach(
        (row, measured) -> {
          Map<String, String> line = new LinkedHashMap<>(Map.of("", row));
          String first = measured.keySet().iterator().next();
          for (String column : columns) {
            line.put(column, !measured.containsKey(column) ? "" : cell(row, column, first));
          }
          lines.add(line);
        });
    return TextTable.of(lines);
  }

  /** The same with a line for each column, where there are many and every row has them all. */
  String transposedTable() {
    Map<String, Map<String, String>> lines = new LinkedHashMap<>();
    samples.forEach(
        (row, measured) -> {
          String first = measured.keySet().iterator().next();
          for (String column : measured.keySet()) {
            lines
                .computeIfAbsent(column, name -> new LinkedHashMap<>(Map.of("", name)))
                .put(row, cell(row, column, first));
          }
        });
    return TextTable.of(List.copyOf(lines.values()));
  }
}
